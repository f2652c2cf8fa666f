#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "collectives/call.hpp"
#include "collectives/cost.hpp"
#include "collectives/steps.hpp"

namespace collsim {

/// A collective that an algorithm implements, and what MPI libraries call it there. 0 or empty where one lacks it.
struct Offer {
  Collective collective{};
  int openmpi_number = 0;
  std::string_view openmpi_name;
  std::string_view mpich_name;
  int intel_number = 0;
};

enum class RankCounts : std::uint8_t { Any, Even, PowerOfTwo, Two };

struct Parameters {
  bool segment = false;
  bool radix = false;
  bool fanout = false;
  bool window = false;
};

/// All that collsim knows about one algorithm. Its functions are only called with two ranks or more, with some data to
/// move, and with a shape that suits it.
struct Algorithm {
  std::string_view name;
  std::vector<Offer> offers;
  /// The cost in symbols, for people. docs/algorithms.md explains them.
  std::string_view formula;
  std::function<Steps(Call)> steps;
  /// Left out by an algorithm that costs the sum of its parts.
  Cost (*cost)(const Shape&) = nullptr;
  /// The collectives that it is composed of, for which the library chooses.
  std::vector<Shape> (*parts)(const Shape&) = nullptr;
  Parameters parameters;
  Tuning defaults;
  RankCounts rank_counts = RankCounts::Any;
  /// Whether the data is too small for it, or the call does not suit it in some other way; and that in words.
  bool (*too_small)(const Shape&) = nullptr;
  std::string_view too_small_when;
  /// What libraries run in its place when the rank count or the size does not suit it.
  std::string_view fallback;
  /// Reduces in rank order, as an operation that does not commute needs.
  bool keeps_order = false;
  /// The localities by which it splits its communicator; none for a flat algorithm.
  std::vector<Locality> levels;
  /// One of NCCL's, and of no use to an MPI library.
  bool runs_on_gpus = false;
  /// Libraries have it only for the non-blocking call, so no search offers it for the blocking one.
  bool is_for_nonblocking = false;
  /// Of one from `register_algorithm`: differs each time, since its code may have changed. Otherwise 0.
  std::uint64_t registration = 0;

  [[nodiscard]] bool has_cost() const { return cost != nullptr || parts != nullptr; }
  /// A user's may do without one.
  [[nodiscard]] bool has_formula() const { return registration == 0 || has_cost(); }
  [[nodiscard]] bool is_hierarchical() const { return !levels.empty(); }
  /// Whether the call has each of its levels. Elsewhere it still runs, but as no more than its parts.
  [[nodiscard]] bool has_its_levels_in(const Shape& shape) const {
    return std::ranges::all_of(levels, [&](Locality level) { return shape.is_divided_by(level); });
  }
};

[[nodiscard]] constexpr bool is_power_of_two(int number) { return std::has_single_bit(static_cast<unsigned>(number)); }
[[nodiscard]] constexpr int floor_log2(int number) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(number))) - 1;
}
[[nodiscard]] constexpr int ceil_log2(int number) { return floor_log2(number) + (is_power_of_two(number) ? 0 : 1); }
[[nodiscard]] constexpr int floor_power_of_two(int number) { return 1 << floor_log2(number); }

}  // namespace collsim
