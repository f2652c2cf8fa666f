// The root invites one rank at a time. That rank sends its block in two parts, and the next is invited as soon as
// the first part, of one segment, is in.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::gather_linear_sync {
namespace {

Bytes head_size(const Shape& shape) { return segments_of(shape, shape.bytes).largest(); }

Steps steps(Call call) {
  const Bytes head = head_size(call);
  if (call.rank != call.root) {
    const Rank root = call.peer(call.root);
    co_yield step::receive(step::nothing, root);
    co_yield step::send(call.input.first(head), root);
    co_yield step::send(call.input.after(head), root);
    co_return;
  }
  for (int other = 0; other < call.ranks; ++other) {
    if (other == call.root) continue;
    const Region block = call.blocks.of(call.output, other);
    co_yield step::exchange(step::nothing, call.peer(other), block.first(head), call.peer(other));
    co_yield step::post_receive(block.after(head), call.peer(other));
  }
  co_yield step::copy(call.input, call.blocks.of(call.output, call.root));
  co_yield step::wait_all();
}

Cost cost(const Shape& shape) {
  const Bytes head = head_size(shape);
  return messages(1, no_bytes) + messages(shape.ranks - 1, head) + messages(shape.ranks - 1, shape.bytes - head);
}

}  // namespace

Algorithm describe() {
  return {.name = "linear-sync",
          .offers = {{.collective = Collective::Gather, .openmpi_number = 3, .openmpi_name = "linear_sync"}},
          .formula = "α + (P-1)(2α + mβ)",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true}};
}

}  // namespace collsim::algorithms::gather_linear_sync
