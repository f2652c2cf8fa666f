#pragma once

#include "platform/machine.hpp"

namespace collsim {

class Fabric;

/// As many as fill the listed hosts, or else a fabric of a given size; otherwise 1024.
[[nodiscard]] int default_ranks(const Platform& platform, int ranks_per_node);
/// How many nodes the fabric is to have. Throws InputError if the job does not fit.
[[nodiscard]] int nodes_to_build(const Platform& platform, const Layout& layout);

/// The fabric's node of each rank, by the platform's placement. Throws InputError.
[[nodiscard]] std::vector<NodeId> place_ranks(const Platform& platform, const Layout& layout, const Fabric& fabric);

/// The job's nodes are among the first so many of the cluster.
[[nodiscard]] int nodes_reached(const Platform& platform, const Layout& layout);

}  // namespace collsim
