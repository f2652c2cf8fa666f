#pragma once

#include "platform/fabric/network.hpp"

namespace collsim {

/// The fat-tree with the fewest levels that holds the nodes, routed by d-mod-k. Nodes fill the leaves in order, so only
/// the last leaf can be partly filled. The top level has as few switches as can take an equal number of parallel
/// cables from each switch below. If the network has `positions`, only what those nodes need is built.
void build_fat_tree(const FabricSpec& spec, int nodes, Network& network);

}  // namespace collsim
