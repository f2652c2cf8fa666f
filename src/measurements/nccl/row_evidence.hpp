#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

namespace collsim {

/// What the rows of nccl-tests show of a run that has lost its title or its list of devices.
class RowEvidence {
 public:
  /// Gives the row's first or last cell under a heading; empty if there is none.
  using Cell = std::function<std::string_view(std::string_view heading)>;
  void add(const Cell& first, const Cell& last);

  /// Such as `Allreduce`, or `Gather or Scatter`; empty if the rows do not tell.
  [[nodiscard]] std::string benchmark() const;
  /// Whether the benchmark could have printed the rows on that many ranks. Absent if it could on any number.
  [[nodiscard]] std::optional<bool> allows(std::string_view benchmark, int ranks) const;
  /// The only count that it allows, or else the only one of whole nodes, or the only power of two.
  [[nodiscard]] std::optional<int> ranks(std::string_view benchmark) const;

 private:
  bool reduces_ = false;
  bool is_rooted_ = false;
  bool has_root_column_ = false;
  bool has_redop_column_ = false;
  /// Whether only the out-of-place call was checked; absent if neither was.
  std::optional<bool> lacks_in_place_;
  /// The size over the bytes of `count`.
  int blocks_ = 1;
  /// Of busbw over algbw.
  double least_ratio_ = 0;
  double most_ratio_ = std::numeric_limits<double>::infinity();
};

}  // namespace collsim
