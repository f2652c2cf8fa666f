#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/scenario.hpp"
#include "platform/platform.hpp"

namespace collsim {

/// One entry under a scenario's `sweep`.
struct SweepAxis {
  struct Value {
    std::string label;
    /// One for the axis's key or, on an axis of paired values, one for each key that they set.
    std::vector<Override> changes;
  };

  std::string key;
  std::vector<Value> values;
  std::size_t baseline = 0;
};

/// The entries that say what work is done are no axes, and go to `work`. Throws InputError.
[[nodiscard]] std::vector<SweepAxis> read_axes(const Setting& scenario, std::vector<Override>& work);

/// The ways to fill in the degrees of a training step that are `auto`, for any of the rank counts. Throws InputError if
/// there is none.
[[nodiscard]] SweepAxis layout_axis(const Setting& training, const std::vector<int>& rank_counts);

/// Leaves out the variants of a training step that cannot run.
class LayoutFilter {
 public:
  /// Takes from the scenario the rank counts at which its layout does not fit in memory or, if it `was_chosen` by
  /// `layout_axis`, does not divide the ranks.
  void apply(Scenario& scenario, const std::string& label, bool was_chosen);
  /// Empty if all fitted.
  [[nodiscard]] std::string note() const;

 private:
  int too_large_ = 0;
  std::string nearest_;
  Bytes least_excess_;
};

}  // namespace collsim
