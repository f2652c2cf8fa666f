#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "programs/program.hpp"

namespace collsim {

/// What makes a prediction less sure than usual.
enum class RangeReason : std::uint8_t { AllToAll, BeyondLeaf, AlgorithmChange, UnknownLibrary };
inline constexpr std::size_t range_reason_count = 4;

/// Its key in the `ranges` section.
[[nodiscard]] std::string_view to_string(RangeReason reason);
[[nodiscard]] std::vector<RangeReason> range_reasons(const TimedCall& call, const Machine& machine);
/// Whether the job's nodes are on several leaves, or may well be if the scheduler chooses them.
[[nodiscard]] bool may_span_leaves(int nodes, const Machine& machine);

/// The factors, each at least 1, by which a measurement may lie below and above a prediction.
struct Margin {
  double low = 1;
  double high = 1;
};

/// The `ranges` section of a platform: how far off it was on machines that its values were not estimated from.
struct TypicalRanges {
  /// The share of those machines' measurements that fell in the range.
  double coverage = 0;
  Margin usual;
  /// For each doubling of the job's nodes.
  Margin per_doubling;
  std::array<Margin, range_reason_count> wider;

  [[nodiscard]] Margin margin(int nodes, const std::vector<RangeReason>& reasons) const;
};

/// Absent for a platform without them. Throws InputError.
[[nodiscard]] std::optional<TypicalRanges> read_typical_ranges(const Platform& platform);

}  // namespace collsim
