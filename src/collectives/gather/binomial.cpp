// Blocks climb a binomial tree, each rank passing on those of its whole subtree. A root other than 0 rotates them
// into place at the end.

#include "collectives/common/doubling.hpp"
#include "collectives/common/tree.hpp"

namespace collsim::algorithms::gather_binomial {
namespace {

Steps steps(Call call) {
  const int me = call.from_root();
  const TreePlace place = binomial_place(me, call.ranks);
  Region held = call.input;
  if (!place.children.empty()) {
    held = call.root == 0 && me == 0 ? call.output : call.scratch(0, call.bytes * binomial_subtree(me, call.ranks));
    co_yield step::copy(call.input, held.first(call.bytes));
  }
  for (const int child : place.children) {
    co_yield step::receive(call.blocks.of(held, child - me, binomial_subtree(child, call.ranks)),
                           call.peer_from_root(child));
  }
  if (me > 0) {
    co_yield step::send(held, call.peer_from_root(place.parent));
  } else if (call.root != 0) {
    co_yield copy_rotated(held, call.output, call.blocks.offset(call.root));
  }
}

Cost cost(const Shape& shape) { return doubling_blocks_cost(shape.ranks, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "binomial",
          .offers = {{.collective = Collective::Gather,
                      .openmpi_number = 2,
                      .openmpi_name = "binomial",
                      .mpich_name = "binomial",
                      .intel_number = 1}},
          .formula = "Lα + (P-1)mβ",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::gather_binomial
