// The root posts all its sends at once, and then waits for them. Empty blocks are not sent.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::scatter_linear_nonblocking {
namespace {

Steps steps(Call call) { return scatter_directly(call, step::post_send); }

}  // namespace

Algorithm describe() {
  return {.name = "linear-nonblocking",
          .offers = {{.collective = Collective::Scatter, .openmpi_number = 3, .openmpi_name = "linear_nb"},
                     {.collective = Collective::Scatterv, .mpich_name = "linear", .intel_number = 1}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost};
}

}  // namespace collsim::algorithms::scatter_linear_nonblocking
