#pragma once

#include <vector>

#include "platform/fabric/fabric.hpp"

namespace collsim {

/// The maximum flow, one way and at the cables' data rates, from half of these adapters' nodes to the other half. The
/// worst of all halves is NP-hard to find, so this tries those that are the worst on regular fabrics: the nodes in
/// order, the switches by distance from the first, and runs of nodes that follow a torus's dimensions.
[[nodiscard]] Rate bisection_of(const Fabric& fabric, const std::vector<AdapterId>& adapters);

}  // namespace collsim
