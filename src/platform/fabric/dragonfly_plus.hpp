#pragma once

#include "platform/fabric/network.hpp"
#include "platform/origins.hpp"

namespace collsim {

/// Groups that are each a two-level tree, whose spines carry the cables to the other groups (Shpiner et al.,
/// "Dragonfly+: Low Cost Topology for Scaling Datacenters", HiPINEB 2017). A group has a spine for each uplink of a
/// leaf. Throws InputError if the ports are too few.
void build_dragonfly_plus(const FabricSpec& spec, const Origins& origins, int nodes, Network& network);

}  // namespace collsim
