// The linear exchange with at most `window` sends and as many receives in flight. With no window, Open MPI's
// default, it is the linear exchange.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::alltoall_linear_sync {
namespace {

Steps steps(Call call) { return alltoall_in_window(call, call.tuning.window > 0 ? call.tuning.window : call.ranks); }

}  // namespace

Algorithm describe() {
  return {.name = "linear-sync",
          .offers = {{.collective = Collective::Alltoall, .openmpi_number = 4, .openmpi_name = "linear_sync"}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost,
          .parameters = {.window = true}};
}

}  // namespace collsim::algorithms::alltoall_linear_sync
