// The root receives from one rank at a time, in rank order. Empty blocks are not sent.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::gather_linear {
namespace {

Steps steps(Call call) {
  if (call.rank != call.root) {
    if (!call.input.empty()) co_yield step::send(call.input, call.peer(call.root));
    co_return;
  }
  for (int other = 0; other < call.ranks; ++other) {
    const Region block = call.blocks.of(call.output, other);
    if (!block.empty())
      co_yield other == call.root ? step::copy(call.input, block) : step::receive(block, call.peer(other));
  }
}

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Gather, .openmpi_number = 1, .openmpi_name = "basic_linear"},
                     {.collective = Collective::Gatherv, .openmpi_name = "basic"}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost};
}

}  // namespace collsim::algorithms::gather_linear
