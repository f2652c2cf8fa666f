#pragma once

#include <string>
#include <vector>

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

}  // namespace collsim
