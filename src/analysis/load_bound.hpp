#pragma once

#include <string>

#include "programs/job.hpp"

namespace collsim {

struct LoadBound {
  Seconds time;
  /// `node memory`, `NVLinks`, `PCIe links`, `adapters`, `uplinks` or `switch links`.
  std::string resource;
};

/// What to call the links between switches.
[[nodiscard]] std::string name_of_inner_links(const Machine& machine);
/// What the messages inside a node share.
[[nodiscard]] std::string name_of_node_links(const Machine& machine);

/// A time that no routing can beat: the most, over each node's memory, each adapter, and the cables out of each switch
/// or subtree, of the bytes that one call must put through it, over its capacity.
[[nodiscard]] LoadBound load_bound(const CollectiveJob& job);

}  // namespace collsim
