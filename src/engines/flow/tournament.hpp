#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "engines/flow/pool.hpp"

namespace collsim::flow {

/// A time for each numbered slot, and the earliest of them.
class Tournament {
 public:
  explicit Tournament(std::size_t slots) : slots_(std::bit_ceil(slots)), tree_(2 * slots_, to_tick(never)) {}

  [[nodiscard]] Seconds earliest() const { return to_time(tree_[1]); }

  void set(std::size_t slot, Seconds time) {
    Tick* const tree = tree_.data();
    Tick least = to_tick(time);
    // In a small tree, a mispredicted branch costs more than the steps that it would save.
    const bool stops_early = slots_ > 1024;
    for (std::size_t place = slots_ + slot; place > 0; place /= 2) {
      if (stops_early && tree[place] == least) return;
      tree[place] = least;
      least = std::min(least, tree[place ^ 1]);
    }
  }

  /// Calls `handle` with each slot whose time is at most `limit`, in the order of the slots.
  template <typename Handler>
  void visit_until(Seconds limit, Handler handle) const {
    if (earliest() <= limit) descend(1, to_tick(limit), handle);
  }

 private:
  template <typename Handler>
  void descend(std::size_t place, Tick limit, Handler& handle) const {
    while (place < slots_) {
      const Tick left = tree_[2 * place];
      const Tick right = tree_[2 * place + 1];
      if (std::max(left, right) <= limit) [[unlikely]]
        descend(2 * place, limit, handle);
      place = 2 * place + static_cast<std::size_t>(right <= limit);
    }
    handle(place - slots_);
  }

  std::size_t slots_;
  Table<Tick> tree_;
};

}  // namespace collsim::flow
