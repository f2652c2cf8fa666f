#pragma once

#include <string>

#include "prediction/predict.hpp"

namespace collsim {

struct LoadBound {
  Seconds time;
  /// `node memory`, `NVLinks`, `PCIe links`, `adapters`, `uplinks` or `switch links`.
  std::string resource;

  /// What holds up work that has this bound and takes `taken`.
  [[nodiscard]] std::string bottleneck_of(Seconds taken) const;
};

struct LoadBounds {
  /// Of all its messages together.
  LoadBound communication;
  /// Of all calls of each phase; 0 for one that sends nothing.
  std::vector<LoadBound> steps;

  /// The longer of its computation and of the bound of its messages, since the two may overlap.
  [[nodiscard]] Seconds of_whole(const Prediction& prediction) const;
};

/// What to call the links between switches.
[[nodiscard]] std::string name_of_inner_links(const Machine& machine);

/// A time that no routing can beat: the most, over each node's memory, each adapter, and the cables out of each switch
/// or subtree, of the bytes that the job must put through it, over its capacity.

[[nodiscard]] LoadBounds load_bounds(const Job& job, const Monitor& monitor = {});

}  // namespace collsim
