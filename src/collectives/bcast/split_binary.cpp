// Half of the message goes down each side of a binary tree. Each rank then swaps halves with a neighbour from the
// other side; a rank left without one gets its second half from the root.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::bcast_split_binary {
namespace {

Blocks halves(const Shape& shape) { return Blocks::balanced(2, shape.bytes, shape.element); }

Steps feed_both_sides(Call call) {
  const std::int64_t rounds = segments_of(call, halves(call).largest()).count();
  for (std::int64_t segment = 0; segment < rounds; ++segment) {
    for (int side = 0; side < std::min(2, call.ranks - 1); ++side) {
      const Region half = halves(call).of(call.output, side);
      const Region data = segments_of(call, half.size).of(half, segment);
      if (!data.empty()) co_yield step::send(data, call.peer_from_root(1 + side));
    }
  }
}

Steps steps(Call call) {
  const int me = call.from_root();
  if (me == 0) {
    co_yield feed_both_sides(call);
    if (call.ranks % 2 == 0) co_yield step::send(halves(call).of(call.output, 1), call.peer_from_root(-1));
    co_return;
  }
  const int side = (me + 1) % 2;
  const Region mine = halves(call).of(call.output, side);
  const Region missing = halves(call).of(call.output, 1 - side);
  const int neighbour = side == 0 ? me + 1 : me - 1;
  const Rank partner = call.peer_from_root(neighbour);
  co_yield bcast_down_tree(call, binary_place(me, call.ranks), mine);
  co_yield neighbour == call.ranks ? step::receive(missing, partner) : step::exchange(mine, partner, missing, partner);
}

Cost cost(const Shape& shape) {
  const Bytes half = halves(shape).largest();
  return binary_tree_cost(shape, half) + messages(1, half);
}

bool too_small(const Shape& shape) { return halves(shape).size(1) < std::max(shape.element, shape.tuning.segment); }

}  // namespace

Algorithm describe() {
  return {.name = "split-binary",
          .offers = {{.collective = Collective::Bcast, .openmpi_number = 4, .openmpi_name = "split_binary_tree"}},
          .formula = "2(F + s/2 - 1)(α + nβ/s) + α + nβ/2",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true},
          .too_small = too_small,
          .too_small_when = "half the message is less than a segment or an element",
          .fallback = "pipeline"};
}

}  // namespace collsim::algorithms::bcast_split_binary
