// Open MPI's MPI_Iscatter: the root posts all its sends at once, those of empty blocks too.

#include "collectives/common/direct.hpp"
#include "collectives/common/libnbc.hpp"

namespace collsim::algorithms::scatter_linear_libnbc {
namespace {

Steps steps(Call call) { return libnbc::scatter(call, call.root, call.input); }

}  // namespace

Algorithm describe() {
  return {.name = "linear-libnbc",
          .offers = {{.collective = Collective::Scatter}, {.collective = Collective::Scatterv}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost,
          .is_for_nonblocking = true};
}

}  // namespace collsim::algorithms::scatter_linear_libnbc
