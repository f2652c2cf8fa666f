#include "collectives/common/rabenseifner.hpp"

namespace collsim::rabenseifner {
namespace {

/// The part of `buffer` that a player is responsible for after some rounds.
Region piece(const Shape& shape, Dialect dialect, Region buffer, int player, int rounds) {
  const Blocks units = dialect == Dialect::OpenMpi
                           ? Blocks::equal(shape.elements(), shape.element)
                           : Blocks::balanced(floor_power_of_two(shape.ranks), shape.bytes, shape.element);
  std::int64_t first = 0;
  std::int64_t run = units.count();
  for (int round = 0; round < rounds; ++round) {
    const std::int64_t lower = run / 2;
    const bool keeps_upper = (player >> round & 1) != 0;
    first += keeps_upper ? lower : 0;
    run = keeps_upper ? run - lower : lower;
  }
  return units.of(buffer, first, run);
}

/// Gives a partner its half of `sum`, and adds the partner's part of this player's half.
Steps halve(Call call, Dialect dialect, Region sum, int player, int round, Rank partner) {
  const Region kept = piece(call, dialect, sum, player, round + 1);
  const Region theirs = call.scratch(0, kept.size);
  co_yield step::exchange(piece(call, dialect, sum, player ^ 1 << round, round + 1), partner, theirs, partner);
  co_yield step::reduce(theirs, kept, kept);
}

Steps reduce_scatter(Call call, Dialect dialect, Fold fold, Region sum) {
  co_yield step::copy(call.input, sum);
  if (dialect == Dialect::Mpich) {
    co_yield fold_in(call, fold, sum);
  } else if (fold.is_paired(call.rank)) {
    const Rank partner = call.peer(call.rank ^ 1);
    co_yield halve(call, dialect, sum, call.rank % 2, 0, partner);
    const Region upper = piece(call, dialect, sum, 1, 1);
    co_yield fold.sits_out(call.rank) ? step::send(upper, partner) : step::receive(upper, partner);
  }
  if (fold.sits_out(call.rank)) co_return;
  const int player = fold.player_for(call.rank);
  for (int round = 0; round < fold.rounds(); ++round) {
    co_yield halve(call, dialect, sum, player, round, call.peer(fold.rank_of(player ^ 1 << round)));
  }
}

}  // namespace

Steps allreduce(Call call, Dialect dialect) {
  const Fold fold(call.ranks, dialect == Dialect::OpenMpi ? Fold::Player::Even : Fold::Player::Odd);
  co_yield reduce_scatter(call, dialect, fold, call.output);
  const int player = fold.player_for(call.rank);
  for (int round = fold.rounds(); round > 0 && !fold.sits_out(call.rank); --round) {
    const int other = player ^ 1 << (round - 1);
    const Rank partner = call.peer(fold.rank_of(other));
    co_yield step::exchange(piece(call, dialect, call.output, player, round), partner,
                            piece(call, dialect, call.output, other, round), partner);
  }
  co_yield fold_out(call, fold, call.output);
}

Steps reduce(Call call, Dialect dialect) {
  const Fold fold(call.ranks, Fold::Player::Even);
  const Region sum = call.rank == call.root ? call.output : call.scratch(1, call.bytes);
  co_yield reduce_scatter(call, dialect, fold, sum);

  // A root that sat out takes the place of player 0.
  const bool root_steps_in = fold.sits_out(call.root);
  const auto rank_of = [&](int player) { return root_steps_in && player == 0 ? call.root : fold.rank_of(player); };
  const int root_player = root_steps_in ? 0 : fold.player_for(call.root);
  const int player = call.rank == call.root ? root_player : fold.player_for(call.rank);
  const Region first_piece = piece(call, dialect, sum, 0, fold.rounds());
  if (root_steps_in && call.rank == 0) co_yield step::send(first_piece, call.peer(call.root));
  if (root_steps_in && call.rank == call.root) co_yield step::receive(first_piece, call.peer(0));
  if (rank_of(player) != call.rank) co_return;

  for (int round = fold.rounds(); round > 0; --round) {
    const int bit = 1 << (round - 1);
    const Rank partner = call.peer(rank_of(player ^ bit));
    if (((player ^ root_player) & bit) != 0) {
      co_yield step::send(piece(call, dialect, sum, player, round), partner);
      co_return;
    }
    co_yield step::receive(piece(call, dialect, sum, player ^ bit, round), partner);
  }
}

Cost cost(const Shape& shape, Dialect dialect) {
  const Fold fold(shape.ranks, Fold::Player::Even);
  // The largest piece: Open MPI's upper halves, MPICH's lower ones.
  const auto largest = [&](int rounds) {
    return piece(shape, dialect, {}, dialect == Dialect::OpenMpi ? fold.players() - 1 : 0, rounds).size;
  };
  Cost sum;
  for (int round = 1; round <= fold.rounds(); ++round)
    sum += reduced_messages(1, largest(round)) + messages(1, largest(round));
  if (fold.pairs() == 0) return sum.exact_if(shape.elements() % shape.ranks == 0);

  sum += dialect == Dialect::OpenMpi ? reduced_messages(1, largest(1)) + messages(1, largest(1))
                                     : reduced_messages(1, shape.bytes);
  if (shape.collective == Collective::Allreduce) sum += messages(1, shape.bytes);
  if (shape.collective == Collective::Reduce && fold.sits_out(shape.root)) sum += messages(1, largest(fold.rounds()));
  return sum.as_bound();
}

}  // namespace collsim::rabenseifner
