// A ring that visits all ranks of a node before it goes on to the next, however the ranks are numbered.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::allgather_ring_by_node {
namespace {

Steps steps(Call call) {
  const int own = call.placement->place_by_group(Rank{call.rank});
  const auto rank_at = [&call](int place) { return static_cast<int>(call.placement->by_group()[call.wrap(place)]); };
  co_yield step::copy(call.input, call.blocks.of(call.output, call.rank));
  for (const int round : call.rounds(call.ranks - 1)) {
    co_yield step::exchange(call.blocks.of(call.output, rank_at(own - round + 1)), call.peer(rank_at(own + 1)),
                            call.blocks.of(call.output, rank_at(own - round)), call.peer(rank_at(own - 1)));
  }
}

bool is_the_plain_ring(const Shape& shape) { return shape.is_placed_by_blocks(); }

}  // namespace

Algorithm describe() {
  return {.name = "ring-by-node",
          .offers = {{.collective = Collective::Allgather}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost,
          .too_small = is_the_plain_ring,
          .too_small_when = "each node's ranks are consecutive already",
          .fallback = "ring"};
}

}  // namespace collsim::algorithms::allgather_ring_by_node
