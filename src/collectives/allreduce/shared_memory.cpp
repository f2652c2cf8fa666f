// A reduce and then a broadcast, both through the shared memory of one node.

#include "collectives/common/shared_memory.hpp"

namespace collsim::algorithms::allreduce_shared_memory {
namespace {

Steps steps(Call call) {
  co_yield shared_memory::reduce(call);
  co_yield shared_memory::bcast(call);
}

Cost cost(const Shape& shape) { return shared_memory::reduce_cost(shape) + shared_memory::bcast_cost(shape); }

}  // namespace

Algorithm describe() {
  return {.name = "shared-memory",
          .offers = {{.collective = Collective::Allreduce}},
          .formula = "reduce + bcast, in shared memory",
          .steps = steps,
          .cost = cost,
          .parameters = {.radix = true},
          .defaults = {.radix = 4},
          .too_small = shared_memory::spans_nodes,
          .too_small_when = shared_memory::spans_nodes_when,
          .fallback = "recursive-doubling"};
}

}  // namespace collsim::algorithms::allreduce_shared_memory
