#include "collectives/common/fold.hpp"

namespace collsim {

Steps fold_in(Call call, Fold fold, Region sum) {
  const int partner = call.rank ^ 1;
  if (fold.sits_out(call.rank)) {
    co_yield step::send(sum, call.peer(partner));
  } else if (fold.is_paired(call.rank)) {
    const Region theirs = call.scratch(0, sum.size);
    co_yield step::receive(theirs, call.peer(partner));
    co_yield step::accumulate(sum, theirs, partner < call.rank);
  }
}

Steps fold_out(Call call, Fold fold, Region result) {
  if (fold.sits_out(call.rank)) {
    co_yield step::receive(result, call.peer(call.rank ^ 1));
  } else if (fold.is_paired(call.rank)) {
    co_yield step::send(result, call.peer(call.rank ^ 1));
  }
}

Cost block_halving_cost(const Shape& shape) {
  const Fold fold(shape.ranks, Fold::Player::Odd);
  Cost cost = reduced_messages(fold.pairs() > 0 ? 1 : 0, shape.total());
  for (int half = fold.players() / 2; half > 0; half /= 2) {
    cost += reduced_messages(1, shape.blocks.largest() * fold.first_rank_of(half));
  }
  return cost.exact_if(fold.pairs() == 0 && shape.has_equal_blocks());
}

}  // namespace collsim
