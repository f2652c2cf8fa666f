#pragma once

#include "platform/machine.hpp"

namespace collsim {

struct Network;

/// As many as fill the listed hosts, or else a fabric of a given size; otherwise 1024.
[[nodiscard]] int default_ranks(const Platform& platform, int ranks_per_node);
/// How many nodes the fabric is to have. Throws InputError if the job does not fit.
[[nodiscard]] int nodes_to_build(const Platform& platform, const Layout& layout);

/// The network that the job needs. Throws InputError.
[[nodiscard]] std::shared_ptr<const Network> network_for(const Platform& platform, const Layout& layout);
/// The fabric's node of each rank, by the platform's placement. Throws InputError.
[[nodiscard]] std::vector<NodeId> place_ranks(const Platform& platform, const Layout& layout, const Network& network);

}  // namespace collsim
