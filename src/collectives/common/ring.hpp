#pragma once

#include "collectives/algorithm.hpp"

namespace collsim {

/// Each rank starts with block `own` of `buffer`, and passes on to its right what it last got from its left, until it
/// has them all.
[[nodiscard]] Steps gather_round_ring(Call call, Region buffer, Blocks blocks, int own);

/// Each block travels once round the ring, and every rank adds its part. This rank first sends block `first`, and ends
/// with the sum of the block after it. With several `phases`, each moves one slice of every block.
[[nodiscard]] Steps reduce_round_ring(Call call, Region buffer, Blocks blocks, int first, std::int64_t phases = 1);

/// An allreduce: the two above, one after the other.
[[nodiscard]] Steps ring_allreduce(Call call, std::int64_t phases);
[[nodiscard]] Cost ring_allreduce_cost(const Shape& shape, std::int64_t phases);

}  // namespace collsim
