// Partners at distances 1, 2, 4, and so on swap their whole vectors, and both add. Other rank counts are folded to a
// power of two.

#include "collectives/common/fold.hpp"

namespace collsim::algorithms::allreduce_recursive_doubling {
namespace {

Steps steps(Call call) {
  const Fold fold(call.ranks, Fold::Player::Odd);
  const Region theirs = call.scratch(0, call.bytes);
  co_yield step::copy(call.input, call.output);
  if (fold.is_paired(call.rank)) co_yield fold_in(call, fold, call.output);
  for (int distance = 1; distance < fold.players() && !fold.sits_out(call.rank); distance *= 2) {
    const int partner = fold.rank_of(fold.player_for(call.rank) ^ distance);
    co_yield step::exchange(call.output, call.peer(partner), theirs, call.peer(partner));
    co_yield step::accumulate(call.output, theirs, partner < call.rank);
  }
  if (fold.is_paired(call.rank)) co_yield fold_out(call, fold, call.output);
}

Cost cost(const Shape& shape) {
  const int folds = is_power_of_two(shape.ranks) ? 0 : 1;
  return reduced_messages(floor_log2(shape.ranks) + folds, shape.bytes) + messages(folds, shape.bytes);
}

}  // namespace

Algorithm describe() {
  return {.name = "recursive-doubling",
          .offers = {{.collective = Collective::Allreduce,
                      .openmpi_number = 3,
                      .openmpi_name = "recursive_doubling",
                      .mpich_name = "recursive_doubling",
                      .intel_number = 1}},
          .formula = "L(α + nβ + nγ); folded, (F+2)(α + nβ) + (F+1)nγ",
          .steps = steps,
          .cost = cost,
          .keeps_order = true};
}

}  // namespace collsim::algorithms::allreduce_recursive_doubling
