// Recursive halving with the nearest partner first, which keeps operands in rank order. It leaves each player with
// the block of the player whose number is its own in reverse, so a last exchange sends the blocks home. A
// reduce_scatter_block on a power of two avoids that by reordering its blocks beforehand.

#include "collectives/common/doubling.hpp"
#include "collectives/common/fold.hpp"

namespace collsim::algorithms::reduce_scatter_butterfly {
namespace {

bool reorders_first(const Shape& shape) {
  return shape.collective == Collective::ReduceScatterBlock && is_power_of_two(shape.ranks);
}

Steps send_blocks_home(Call call, Fold fold, Region sum) {
  const int mirror = reversed_bits(fold.player_for(call.rank), fold.rounds());
  const int owner = fold.rank_of(mirror);
  const Region block = call.blocks.of(sum, owner);
  if (fold.sits_out(call.rank)) {
    co_yield step::receive(call.output, call.peer(owner));
    co_return;
  }
  if (fold.is_paired(owner)) co_yield step::send(call.blocks.of(sum, owner - 1), call.peer(owner - 1));
  co_yield owner == call.rank || reorders_first(call)
      ? step::copy(block, call.output)
      : step::exchange(block, call.peer(owner), call.output, call.peer(owner));
}

Steps steps(Call call) {
  const Fold fold(call.ranks, Fold::Player::Odd);
  const Region sum = call.scratch(1, call.total());
  Shuffle mirrored{call.bytes, call.ranks};
  mirrored.to = [&fold](int block) { return reversed_bits(block, fold.rounds()); };
  co_yield reorders_first(call) ? step::copy(call.input, sum, mirrored) : step::copy(call.input, sum);
  co_yield fold_in(call, fold, sum);

  const int player = fold.player_for(call.rank);
  int first = 0;
  for (int distance = 1; distance < fold.players() && !fold.sits_out(call.rank); distance *= 2) {
    const int half = fold.players() / (2 * distance);
    const bool is_upper = (player & distance) != 0;
    if (is_upper) first += half;
    const Rank partner = call.peer(fold.rank_of(player ^ distance));
    const Region kept = fold.share(call.blocks, sum, first, half);
    const Region theirs = call.scratch(0, kept.size);
    co_yield step::exchange(fold.share(call.blocks, sum, first ^ half, half), partner, theirs, partner);
    co_yield step::accumulate(kept, theirs, is_upper);
  }
  co_yield send_blocks_home(call, fold, sum);
}

Cost cost(const Shape& shape) {
  const int homeward = !is_power_of_two(shape.ranks) ? 2 : reorders_first(shape) || shape.ranks == 2 ? 0 : 1;
  return block_halving_cost(shape) + messages(homeward, shape.blocks.largest());
}

}  // namespace

Algorithm describe() {
  return {.name = "butterfly",
          .offers = {{.collective = Collective::ReduceScatter, .openmpi_number = 4, .openmpi_name = "butterfly"},
                     {.collective = Collective::ReduceScatterBlock,
                      .openmpi_number = 4,
                      .openmpi_name = "butterfly",
                      .mpich_name = "noncommutative"}},
          .formula = "Fα + fn(β + γ) + α + mβ; folded, 2α + (n+m)β + nγ more",
          .steps = steps,
          .cost = cost,
          .keeps_order = true};
}

}  // namespace collsim::algorithms::reduce_scatter_butterfly
