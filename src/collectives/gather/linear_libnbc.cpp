// Open MPI's MPI_Igather: the root posts all its receives at once, those of empty blocks too.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::gather_linear_libnbc {
namespace {

Steps steps(Call call) {
  if (call.rank != call.root) {
    co_yield step::send(call.input, call.peer(call.root));
    co_return;
  }
  co_yield step::copy(call.input, call.blocks.of(call.output, call.root));
  for (int other = 0; other < call.ranks; ++other) {
    if (other != call.root) co_yield step::post_receive(call.blocks.of(call.output, other), call.peer(other));
  }
  co_yield step::wait_all();
}

}  // namespace

Algorithm describe() {
  return {.name = "linear-libnbc",
          .offers = {{.collective = Collective::Gather}, {.collective = Collective::Gatherv}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost,
          .is_for_nonblocking = true};
}

}  // namespace collsim::algorithms::gather_linear_libnbc
