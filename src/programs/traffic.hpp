#pragma once

#include <cstdint>
#include <vector>

#include "collectives/choice.hpp"
#include "core/parallel.hpp"

namespace collsim {

/// What one rank sends to another.
struct PairTraffic {
  Rank from;
  Rank to;
  std::int64_t messages = 0;
  Bytes bytes;
};

/// Ordered by sender, then receiver.
[[nodiscard]] std::vector<PairTraffic> traffic_of(int ranks, const std::function<Steps(int rank)>& steps_of,
                                                  const Monitor& monitor);
/// Of one call.
[[nodiscard]] std::vector<PairTraffic> traffic_of(const Choice& choice, const Shape& shape,
                                                  const Monitor& monitor = {});

/// How much there is to simulate in one call.
struct Work {
  double messages = 0;
  /// Summed over the ranks: the most messages that each posts before it waits.
  double in_flight = 0;
  double distinct_pairs = 0;
  Bytes largest_message;
  /// How many such calls are played, and the messages of the barrier before each.
  int calls = 1;
  double barrier_messages = 0;
  /// Whether those are only a sample of the rounds.
  bool is_sample = false;
  /// Whether some messages between GPUs stand for many slices.
  bool merges_slices = false;
  /// Whether the ranks are known to drift out of step, so that each message is an event of its own.
  bool ranks_drift = false;
  /// What the other jobs on the fabric send meanwhile.
  double other_messages = 0;
};

/// From the root and a fixed sample of 60 other ranks, so exact for a small job.
/// Throws InputError if one rank alone would send more than 16 million messages.
[[nodiscard]] Work estimate_work(const Choice& choice, const Shape& shape);

}  // namespace collsim
