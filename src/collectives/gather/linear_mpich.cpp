// The root posts all its receives at once. From 32 ranks on the others send synchronously, so that they cannot flood
// it.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::gather_linear_mpich {
namespace {

constexpr int synchronous_from = 32;

Steps steps(Call call) {
  const Rank root = call.peer(call.root);
  if (call.rank != call.root) {
    if (call.input.empty()) co_return;
    co_yield call.ranks >= synchronous_from ? step::send_synchronously(call.input, root) : step::send(call.input, root);
    co_return;
  }
  co_yield step::copy(call.input, call.blocks.of(call.output, call.root));
  for (int other = 0; other < call.ranks; ++other) {
    const Region block = call.blocks.of(call.output, other);
    if (other != call.root && !block.empty()) co_yield step::post_receive(block, call.peer(other));
  }
  co_yield step::wait_all();
}

}  // namespace

Algorithm describe() {
  return {.name = "linear-mpich",
          .offers = {{.collective = Collective::Gatherv, .mpich_name = "linear", .intel_number = 1}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost};
}

}  // namespace collsim::algorithms::gather_linear_mpich
