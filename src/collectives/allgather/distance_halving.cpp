// Recursive doubling with the farthest partner first, so that the last and largest rounds stay inside the nodes. The
// blocks then lie in bit-reversed order, and are put right at the end.

#include "collectives/common/doubling.hpp"

namespace collsim::algorithms::allgather_distance_halving {
namespace {

Steps steps(Call call) {
  const Region all = call.scratch(0, call.total());
  const int own = reversed_bits(call.rank, floor_log2(call.ranks));
  co_yield step::copy(call.input, call.blocks.of(all, own));
  for (int run = 1; run < call.ranks; run *= 2) {
    const Rank partner = call.peer(call.rank ^ call.ranks / (2 * run));
    const int first = own / run * run;
    co_yield step::exchange(call.blocks.of(all, first, run), partner, call.blocks.of(all, first ^ run, run), partner);
  }
  Shuffle into_rank_order{.block = call.bytes, .count = call.ranks};
  into_rank_order.from = [&call](int rank) { return reversed_bits(rank, floor_log2(call.ranks)); };
  co_yield step::copy(all, call.output, into_rank_order);
}

Cost cost(const Shape& shape) { return doubling_blocks_cost(shape.ranks, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "distance-halving",
          .offers = {{.collective = Collective::Allgather}},
          .formula = "Lα + (P-1)mβ",
          .steps = steps,
          .cost = cost,
          .rank_counts = RankCounts::PowerOfTwo,
          .fallback = "bruck"};
}

}  // namespace collsim::algorithms::allgather_distance_halving
