// Every rank of a node copies each piece into a shared cell of its own. In a tree with `radix` children to a parent,
// the parent adds their cells to its own.

#include "collectives/common/shared_memory.hpp"

namespace collsim::algorithms::reduce_shared_memory {

Algorithm describe() {
  return {.name = "shared-memory",
          .offers = {{.collective = Collective::Reduce}},
          .formula = "k(⌈log_k P⌉+s-1)(α + n(β+γ)/s) + α + nβ",
          .steps = shared_memory::reduce,
          .cost = shared_memory::reduce_cost,
          .parameters = {.radix = true},
          .defaults = {.radix = 4},
          .too_small = shared_memory::spans_nodes,
          .too_small_when = shared_memory::spans_nodes_when,
          .fallback = "binomial"};
}

}  // namespace collsim::algorithms::reduce_shared_memory
