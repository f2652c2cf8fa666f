// Blocks descend a binomial tree, each rank getting those of its whole subtree. A root other than 0 first rotates
// its own block to the front.

#include "collectives/common/doubling.hpp"
#include "collectives/common/tree.hpp"

namespace collsim::algorithms::scatter_binomial {
namespace {

Steps steps(Call call) {
  const int me = call.from_root();
  const TreePlace place = knomial_place(me, call.ranks, 2);
  Region held = place.children.empty() ? call.output : call.scratch(0, call.bytes * binomial_subtree(me, call.ranks));
  if (me > 0) {
    co_yield step::receive(held, call.peer_from_root(place.parent));
  } else if (call.root == 0) {
    held = call.input;
  } else {
    co_yield copy_rotated(call.input, held, call.total() - call.blocks.offset(call.root));
  }
  if (!place.children.empty()) co_yield step::copy(held.first(call.bytes), call.output);
  for (const int child : place.children) {
    co_yield step::send(call.blocks.of(held, child - me, binomial_subtree(child, call.ranks)),
                        call.peer_from_root(child));
  }
}

Cost cost(const Shape& shape) { return doubling_blocks_cost(shape.ranks, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "binomial",
          .offers = {{.collective = Collective::Scatter,
                      .openmpi_number = 2,
                      .openmpi_name = "binomial",
                      .mpich_name = "binomial",
                      .intel_number = 1}},
          .formula = "Lα + (P-1)mβ",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::scatter_binomial
