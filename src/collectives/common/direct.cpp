#include "collectives/common/direct.hpp"

namespace collsim {

Steps scatter_directly(Call call, Step (*give)(Region, Rank)) {
  if (call.rank != call.root) {
    if (!call.output.empty()) co_yield step::receive(call.output, call.peer(call.root));
    co_return;
  }
  for (int other = 0; other < call.ranks; ++other) {
    const Region block = call.blocks.of(call.input, other);
    if (!block.empty()) co_yield other == call.root ? step::copy(block, call.output) : give(block, call.peer(other));
  }
  co_yield step::wait_all();
}

Steps alltoall_in_window(Call call, int window) {
  const Mailboxes boxes(call);
  const int first_batch = std::min(window, call.ranks - 1);
  const Shifts first_shifts = first_batch == call.ranks - 1 ? call.shifts() : Shifts(call.rank, first_batch + 1);
  co_yield boxes.keep_own();
  for (const Shift shift : first_shifts) co_yield step::weighted(shift.weight, boxes.post_receive(shift.from));
  for (const Shift shift : first_shifts) co_yield step::weighted(shift.weight, boxes.post_send(shift.to));
  for (int shift = first_batch + 1; shift < call.ranks; ++shift) {
    co_yield step::wait_receive();
    co_yield boxes.post_receive(call.rank + shift);
    co_yield step::wait_send();
    co_yield boxes.post_send(call.rank - shift);
  }
  co_yield step::wait_all();
}

}  // namespace collsim
