#pragma once

#include <cstdint>

#include "collectives/common/fold.hpp"

/// Rabenseifner's reductions: players pair up at distances 1, 2, 4, ..., and each keeps half of what it had, so that
/// in the end each has the sum of one piece. The pieces are then gathered by retracing the rounds.
namespace collsim::rabenseifner {

/// Open MPI folds by swapping halves, and halves by elements. MPICH folds whole vectors, and halves by balanced blocks.
enum class Dialect : std::uint8_t { OpenMpi, Mpich };

[[nodiscard]] Steps reduce(Call call, Dialect dialect);
[[nodiscard]] Steps allreduce(Call call, Dialect dialect);
/// For either collective.
[[nodiscard]] Cost cost(const Shape& shape, Dialect dialect);

[[nodiscard]] inline bool too_small(const Shape& shape) { return shape.elements() < floor_power_of_two(shape.ranks); }
inline constexpr std::string_view too_small_when = "the count is below the largest power of two in the rank count";

}  // namespace collsim::rabenseifner
