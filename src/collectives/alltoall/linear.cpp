// Every rank posts all its receives and all its sends at once, starting from its neighbours.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::alltoall_linear {
namespace {

Steps steps(Call call) { return alltoall_in_window(call, call.ranks); }

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers =
              {{.collective = Collective::Alltoall, .openmpi_number = 1, .openmpi_name = "linear", .intel_number = 2}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost};
}

}  // namespace collsim::algorithms::alltoall_linear
