// The root copies each piece into a shared cell and raises a flag. All other ranks of the node copy it out at once.

#include "collectives/common/shared_memory.hpp"

namespace collsim::algorithms::bcast_shared_memory {

Algorithm describe() {
  return {.name = "shared-memory",
          .offers = {{.collective = Collective::Bcast}},
          .formula = "α + nβ + nβ/s",
          .steps = shared_memory::bcast,
          .cost = shared_memory::bcast_cost,
          .too_small = shared_memory::spans_nodes,
          .too_small_when = shared_memory::spans_nodes_when,
          .fallback = "binomial"};
}

}  // namespace collsim::algorithms::bcast_shared_memory
