#pragma once

#include "collectives/algorithm.hpp"

/// What the broadcasts that scatter the message and then allgather it have in common.
namespace collsim::split_bcast {

/// One piece for each rank, counted from the root. Pieces are rounded up, so the last ones may be short or empty.
[[nodiscard]] Blocks pieces(const Shape& shape);
/// Sends each rank its piece down a binomial tree.
[[nodiscard]] Steps scatter(Call call);

[[nodiscard]] inline bool too_small(const Shape& shape) { return shape.elements() < shape.ranks; }
inline constexpr std::string_view too_small_when = "the count is below the rank count";

}  // namespace collsim::split_bcast
