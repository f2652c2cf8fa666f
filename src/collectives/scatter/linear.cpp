// The root sends to one rank at a time, in rank order. Empty blocks are not sent.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::scatter_linear {
namespace {

Steps steps(Call call) { return scatter_directly(call, step::send); }

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Scatter, .openmpi_number = 1, .openmpi_name = "basic_linear"},
                     {.collective = Collective::Scatterv, .openmpi_name = "basic"}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost};
}

}  // namespace collsim::algorithms::scatter_linear
