// The message is scattered down a binomial tree, and put together again round a ring.

#include "collectives/common/doubling.hpp"
#include "collectives/common/ring.hpp"
#include "collectives/common/split_bcast.hpp"

namespace collsim::algorithms::bcast_scatter_ring {
namespace {

Steps steps(Call call) {
  co_yield split_bcast::scatter(call);
  co_yield gather_round_ring(call, call.output, split_bcast::pieces(call), call.from_root());
}

Cost cost(const Shape& shape) {
  const Blocks pieces = split_bcast::pieces(shape);
  return (doubling_blocks_cost(shape.ranks, pieces.largest()) + messages(shape.ranks - 1, pieces.largest()))
      .exact_if(pieces.are_equal());
}

}  // namespace

Algorithm describe() {
  return {.name = "scatter-ring",
          .offers = {{.collective = Collective::Bcast,
                      .openmpi_number = 9,
                      .openmpi_name = "scatter_allgather_ring",
                      .mpich_name = "scatter_ring_allgather",
                      .intel_number = 3}},
          .formula = "(L+P-1)α + 2fnβ",
          .steps = steps,
          .cost = cost,
          .too_small = split_bcast::too_small,
          .too_small_when = split_bcast::too_small_when,
          .fallback = "linear"};
}

}  // namespace collsim::algorithms::bcast_scatter_ring
