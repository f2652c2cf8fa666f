#pragma once

#include <cstdint>

#include "collectives/algorithm.hpp"

namespace collsim {

/// Brings any number of ranks down to a power of two. The lowest ranks pair up; one of each pair plays for both, and
/// the other sits out.
class Fold {
 public:
  enum class Player : std::uint8_t { Even, Odd };

  Fold(int ranks, Player player)
      : players_(floor_power_of_two(ranks)), pairs_(ranks - players_), parity_(static_cast<int>(player)) {}

  [[nodiscard]] int players() const { return players_; }
  [[nodiscard]] int pairs() const { return pairs_; }
  [[nodiscard]] int rounds() const { return floor_log2(players_); }
  [[nodiscard]] bool is_paired(int rank) const { return rank < 2 * pairs_; }
  [[nodiscard]] bool sits_out(int rank) const { return is_paired(rank) && rank % 2 != parity_; }
  [[nodiscard]] int player_for(int rank) const { return is_paired(rank) ? rank / 2 : rank - pairs_; }
  [[nodiscard]] int rank_of(int player) const { return first_rank_of(player) + (player < pairs_ ? parity_ : 0); }
  /// The lowest of the ranks that a player stands for.
  [[nodiscard]] int first_rank_of(int player) const { return player + std::min(player, pairs_); }
  /// The blocks of all ranks that a run of players stands for.
  [[nodiscard]] Region share(const Blocks& blocks, Region buffer, int first, int run) const {
    return blocks.of(buffer, first_rank_of(first), first_rank_of(first + run) - first_rank_of(first));
  }

 private:
  int players_;
  int pairs_;
  int parity_;
};

/// The rank that sits out hands its `sum` to its partner, which adds it to its own.
[[nodiscard]] Steps fold_in(Call call, Fold fold, Region sum);
/// The player hands the whole result back.
[[nodiscard]] Steps fold_out(Call call, Fold fold, Region result);

/// The cost of halving a reduce_scatter's blocks among the players, with the folding before it.
[[nodiscard]] Cost block_halving_cost(const Shape& shape);

}  // namespace collsim
