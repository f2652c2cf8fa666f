// Every block travels once round the ring, from each rank to the next.

#include "collectives/common/ring.hpp"
#include "collectives/common/direct.hpp"

namespace collsim::algorithms::allgather_ring {
namespace {

Steps steps(Call call) {
  co_yield step::copy(call.input, call.blocks.of(call.output, call.rank));
  co_yield gather_round_ring(call, call.output, call.blocks, call.rank);
}

}  // namespace

Algorithm describe() {
  return {.name = "ring",
          .offers = {{.collective = Collective::Allgather,
                      .openmpi_number = 4,
                      .openmpi_name = "ring",
                      .mpich_name = "ring",
                      .intel_number = 3},
                     {.collective = Collective::Allgatherv,
                      .openmpi_number = 3,
                      .openmpi_name = "ring",
                      .mpich_name = "ring",
                      .intel_number = 3}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost};
}

}  // namespace collsim::algorithms::allgather_ring
