#pragma once

#include "platform/fabric/network.hpp"
#include "platform/origins.hpp"

// Topologies in which every switch can have nodes. As on a fat-tree's leaf, the oversubscription divides its ports
// between those and other switches. Each function throws InputError if the ports are too few.
namespace collsim {

/// A torus, or a hypercube, which is a torus whose sides are all 2. Each neighbour gets as many parallel cables as fit.
void build_torus(const FabricSpec& spec, const Origins& origins, int nodes, Network& network);

/// Groups of switches that are all joined to each other. The remaining ports join every two groups equally.
void build_dragonfly(const FabricSpec& spec, int nodes, Network& network);

}  // namespace collsim
