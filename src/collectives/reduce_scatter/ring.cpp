// Each block starts at the rank after its owner, and is summed on its way round the ring.

#include "collectives/common/ring.hpp"
#include "collectives/common/direct.hpp"

namespace collsim::algorithms::reduce_scatter_ring {
namespace {

Steps steps(Call call) {
  const Region sum = call.scratch(1, call.total());
  co_yield step::copy(call.input, sum);
  co_yield reduce_round_ring(call, sum, call.blocks, call.wrap(call.rank - 1));
  co_yield step::copy(call.blocks.of(sum, call.rank), call.output);
}

Cost cost(const Shape& shape) {
  return one_block_per_peer_cost(shape) + reductions(shape.ranks - 1, shape.blocks.largest());
}

}  // namespace

Algorithm describe() {
  return {.name = "ring",
          .offers = {{.collective = Collective::ReduceScatter, .openmpi_number = 3, .openmpi_name = "ring"}},
          .formula = "(P-1)α + fn(β + γ)",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::reduce_scatter_ring
