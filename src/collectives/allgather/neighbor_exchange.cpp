// Ranks pair up and swap their blocks. From then on each swaps with its two neighbours in turn, passing on the pair
// of blocks that it got last, so that pairs travel both ways round the ring.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::allgather_neighbor_exchange {
namespace {

Steps steps(Call call) {
  const int own_pair = call.rank - call.rank % 2;
  const int towards_mate = call.rank % 2 == 0 ? 1 : -1;
  const Rank mate = call.peer(call.rank + towards_mate);
  co_yield step::copy(call.input, call.blocks.of(call.output, call.rank));
  co_yield step::exchange(call.input, mate, call.blocks.of(call.output, call.rank + towards_mate), mate);

  const auto direction = [&](int round) { return round % 2 == 0 ? towards_mate : -towards_mate; };
  const auto arriving = [&](int round) {
    return call.blocks.of(call.output, call.wrap(own_pair + direction(round) * (round + round % 2)), 2);
  };
  for (const int round : call.rounds(call.ranks / 2 - 1)) {
    const Rank neighbour = call.peer(call.rank + direction(round));
    co_yield step::exchange(arriving(round - 1), neighbour, arriving(round), neighbour);
  }
}

Cost cost(const Shape& shape) {
  const Bytes block = shape.blocks.largest();
  return (messages(1, block) + messages(shape.ranks / 2 - 1, 2 * block)).exact_if(shape.has_equal_blocks());
}

}  // namespace

Algorithm describe() {
  return {.name = "neighbor-exchange",
          .offers = {{.collective = Collective::Allgather, .openmpi_number = 5, .openmpi_name = "neighbor"},
                     {.collective = Collective::Allgatherv, .openmpi_number = 4, .openmpi_name = "neighbor"}},
          .formula = "(P/2)α + (P-1)mβ",
          .steps = steps,
          .cost = cost,
          .rank_counts = RankCounts::Even,
          .fallback = "ring"};
}

}  // namespace collsim::algorithms::allgather_neighbor_exchange
