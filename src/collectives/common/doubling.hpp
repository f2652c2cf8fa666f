#pragma once

#include "collectives/algorithm.hpp"

namespace collsim {

/// One round of recursive doubling without folding, for ranks counted from the root: groups of `width` ranks swap
/// with their neighbours. If the last group is incomplete, the ranks that found a partner in it pass what they received
/// to those that did not.
[[nodiscard]] Steps swap_with_next_group(Call call, int width, Region data, Region into);
/// At most how many messages that passing on adds to the round.
[[nodiscard]] int passing_on_rounds(int ranks, int width);
/// The first rank of the group of `width` that a rank is in.
[[nodiscard]] constexpr int group_start(int rank, int width) { return rank - rank % width; }
[[nodiscard]] constexpr int reversed_bits(int number, int bits) {
  int result = 0;
  for (int bit = 0; bit < bits; ++bit) result = 2 * result + (number >> bit & 1);
  return result;
}

/// Each rank starts with its block of `buffer`, counted from the root, and doubles what it has in each round.
[[nodiscard]] Steps gather_by_doubling(Call call, Region buffer, Blocks blocks);
/// Copies `data` so that it starts `shift` bytes into `into`, and wraps round to the front.
[[nodiscard]] Steps copy_rotated(Region data, Region into, Bytes shift);
/// Messages of 1, 2, 4, ... blocks, as many as it takes to move those of all other ranks.
[[nodiscard]] Cost doubling_blocks_cost(int ranks, Bytes block);

}  // namespace collsim
