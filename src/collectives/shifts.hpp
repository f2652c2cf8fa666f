#pragma once

#include <algorithm>

#include <cstdint>
#include <iterator>

#include "platform/node/protocols.hpp"

namespace collsim {

/// One exchange of a rank in an all-to-all. Its peers may be up to the number of ranks out of range.
struct Shift {
  int to;
  int from;
  Weight weight;
};

/// A rank sends to the ranks before it, nearest first, and receives from those after it.
///
/// Thinned, the ranks form aligned bundles of `width`, each on one node. A rank then has one peer in each bundle, whose
/// message stands for those of all. It may even take only number `turn` of each `bundles` bundles.
class Shifts {
 public:
  Shifts(int rank, int ranks, int width = 1, int bundles = 1, int turn = 0)
      : rank_(rank), end_(ranks / width), width_(width), bundles_(bundles), turn_(turn), start_(width > 1 ? 0 : 1) {}

  // It is its own iterator, which keeps a coroutine's frame small.
  [[nodiscard]] Shifts begin() const { return *this; }
  [[nodiscard]] static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return start_ >= end_; }
  Shift operator*() const {
    if (start_ == 0)
      return {.to = in_own_bundle(width_ - 1), .from = in_own_bundle(1), .weight = weight_of(width_ - 1, 0)};
    const int length = std::min(bundles_, end_ - start_);
    const int skipped = turn_ < length ? turn_ : turn_ % length;
    const int distance = width_ * (start_ + skipped);
    return {.to = rank_ - distance, .from = rank_ + distance, .weight = weight_of(width_ * length, width_ * skipped)};
  }
  Shifts& operator++() {
    start_ += start_ == 0 ? 1 : bundles_;
    return *this;
  }

 private:
  [[nodiscard]] static Weight weight_of(int messages, int earlier) {
    return {.messages = static_cast<std::uint16_t>(messages), .earlier = static_cast<std::uint16_t>(earlier)};
  }
  [[nodiscard]] int in_own_bundle(int further) const { return rank_ - rank_ % width_ + (rank_ + further) % width_; }

  int rank_;

  int end_;
  int width_;
  int bundles_;
  int turn_;
  int start_;
};

}  // namespace collsim
