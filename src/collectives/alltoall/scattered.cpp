// Batches of `window` receives and sends, at growing distances; each batch is finished before the next is posted.
// Empty blocks are not sent.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::alltoall_scattered {
namespace {

Steps steps(Call call) {
  const Mailboxes boxes(call);
  const int batch = call.tuning.window > 0 ? call.tuning.window : call.ranks;
  co_yield boxes.keep_own();
  for (int start = 0; start < call.ranks; start += batch) {
    const int end = std::min(start + batch, call.ranks);
    for (int shift = std::max(start, 1); shift < end; ++shift) {
      if (!boxes.from_rank(call.rank + shift).empty()) co_yield boxes.post_receive(call.rank + shift);
    }
    for (int shift = std::max(start, 1); shift < end; ++shift) {
      if (!boxes.for_rank(call.rank - shift).empty()) co_yield boxes.post_send(call.rank - shift);
    }
    co_yield step::wait_all();
  }
}

Cost cost(const Shape& shape) { return shape.blocks.largest() == no_bytes ? Cost{} : one_block_per_peer_cost(shape); }

}  // namespace

Algorithm describe() {
  return {.name = "scattered",
          .offers = {{.collective = Collective::Alltoall, .mpich_name = "scattered"},
                     {.collective = Collective::Alltoallv, .mpich_name = "scattered"}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = cost,
          .parameters = {.window = true},
          .defaults = {.window = 32}};
}

}  // namespace collsim::algorithms::alltoall_scattered
