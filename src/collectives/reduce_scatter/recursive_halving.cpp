// Partners at distances P/2, P/4, and so on each keep the half that holds their own block, and give away the other.
// Other rank counts are folded to a power of two. Empty halves are not sent.

#include "collectives/common/fold.hpp"

namespace collsim::algorithms::reduce_scatter_recursive_halving {
namespace {

Steps steps(Call call) {
  const Fold fold(call.ranks, Fold::Player::Odd);
  const Region sum = call.scratch(1, call.total());
  co_yield step::copy(call.input, sum);
  co_yield fold_in(call, fold, sum);
  if (fold.sits_out(call.rank)) {
    if (!call.output.empty()) co_yield step::receive(call.output, call.peer(call.rank + 1));
    co_return;
  }
  const int player = fold.player_for(call.rank);
  for (int half = fold.players() / 2; half > 0; half /= 2) {
    const int first = player - player % half;
    const Rank partner = call.peer(fold.rank_of(player ^ half));
    const Region kept = fold.share(call.blocks, sum, first, half);
    const Region given = fold.share(call.blocks, sum, first ^ half, half);
    const Region theirs = call.scratch(0, kept.size);
    if (!kept.empty()) co_yield step::post_receive(theirs, partner);
    if (!given.empty()) co_yield step::post_send(given, partner);
    co_yield step::wait_all();
    co_yield step::reduce(theirs, kept, kept);
  }
  co_yield step::copy(call.blocks.of(sum, call.rank), call.output);
  if (fold.is_paired(call.rank) && call.blocks.size(call.rank - 1) > no_bytes) {
    co_yield step::send(call.blocks.of(sum, call.rank - 1), call.peer(call.rank - 1));
  }
}

Cost cost(const Shape& shape) {
  return block_halving_cost(shape) + messages(is_power_of_two(shape.ranks) ? 0 : 1, shape.blocks.largest());
}

}  // namespace

Algorithm describe() {
  return {.name = "recursive-halving",
          .offers = {{.collective = Collective::ReduceScatter,
                      .openmpi_number = 2,
                      .openmpi_name = "recursive_halving",
                      .mpich_name = "recursive_halving",
                      .intel_number = 1},
                     {.collective = Collective::ReduceScatterBlock,
                      .openmpi_number = 3,
                      .openmpi_name = "recursive_halving",
                      .mpich_name = "recursive_halving"}},
          .formula = "Fα + fn(β + γ); folded, 2α + (n+m)β + nγ more",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::reduce_scatter_recursive_halving
