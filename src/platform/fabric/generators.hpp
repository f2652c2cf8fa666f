#pragma once

#include "platform/fabric/network.hpp"

// Each builds one topology, and throws InputError if the ports are too few or the cables too many.
namespace collsim {

inline constexpr std::int64_t most_generated_cables = 1 << 23;

/// The fat-tree with the fewest levels that holds the nodes, routed by d-mod-k. Nodes fill the leaves in order, so only
/// the last leaf can be partly filled. The top level has as few switches as can take an equal number of parallel
/// cables from each switch below. If the network has `positions`, only what those nodes need is built.
void build_fat_tree(const FabricSpec& spec, int nodes, Network& network);

/// A torus, or a hypercube, which is a torus whose sides are all 2. Each neighbour gets as many parallel cables as fit.
void build_torus(const FabricSpec& spec, const Origins& origins, int nodes, Network& network);

/// Groups of switches that are all joined to each other. The remaining ports join every two groups equally.
void build_dragonfly(const FabricSpec& spec, int nodes, Network& network);

/// Groups that are each a two-level tree, whose spines carry the cables to the other groups (Shpiner et al.,
/// "Dragonfly+: Low Cost Topology for Scaling Datacenters", HiPINEB 2017). A group has a spine for each uplink of a
/// leaf.
void build_dragonfly_plus(const FabricSpec& spec, const Origins& origins, int nodes, Network& network);

/// The fabric whose switches, hosts and cables the platform file lists, with its forwarding tables if it has any.
void build_listed_fabric(const FabricSpec& spec, Network& network);

/// A clause for the summary; empty unless the link is a part of a port.
[[nodiscard]] std::string describe_split_ports(const FabricSpec& spec);

}  // namespace collsim
