// In round k every rank sends the rank k after it that rank's block, and adds what comes from the one k before.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::reduce_scatter_pairwise {
namespace {

Steps steps(Call call) {
  const Region theirs = call.scratch(0, call.output.size);
  co_yield step::copy(call.blocks.of(call.input, call.rank), call.output);
  for (const int shift : call.rounds(call.ranks - 1)) {
    const int owner = call.wrap(call.rank + shift);
    co_yield step::exchange(call.blocks.of(call.input, owner), call.peer(owner), theirs, call.peer(call.rank - shift));
    co_yield step::reduce(theirs, call.output, call.output);
  }
}

Cost cost(const Shape& shape) {
  return one_block_per_peer_cost(shape) + reductions(shape.ranks - 1, shape.blocks.largest());
}

}  // namespace

Algorithm describe() {
  return {.name = "pairwise",
          .offers = {{.collective = Collective::ReduceScatter, .mpich_name = "pairwise", .intel_number = 2},
                     {.collective = Collective::ReduceScatterBlock, .mpich_name = "pairwise"}},
          .formula = "(P-1)α + fn(β + γ)",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::reduce_scatter_pairwise
