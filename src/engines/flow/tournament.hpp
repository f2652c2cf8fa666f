#pragma once

#include <algorithm>
#include <vector>

#include "engines/flow/pool.hpp"

namespace collsim::flow {

/// A time for each numbered slot, and the earliest of them. Changing a time that is not among the earliest, as most
/// changes are, costs a step or two.
class Tournament {
 public:
  [[nodiscard]] Seconds earliest() const { return tree_[1]; }

  void set(std::size_t slot, Seconds time) {
    while (slot >= slots_) grow();
    std::size_t place = slots_ + slot;
    for (; place > 0 && tree_[place] != time; place /= 2) {
      tree_[place] = time;
      time = std::min(time, tree_[place ^ 1]);
    }
  }

  /// Clears each slot whose time is at most `limit`, and calls `handle` with it.
  template <typename Handler>
  void pop_until(Seconds limit, Handler& handle, std::size_t place = 1) {
    if (tree_[place] > limit) return;
    if (place >= slots_) {
      tree_[place] = never;
      handle(place - slots_);
      return;
    }
    pop_until(limit, handle, 2 * place);
    pop_until(limit, handle, 2 * place + 1);
    tree_[place] = std::min(tree_[2 * place], tree_[2 * place + 1]);
  }

 private:
  void grow() {
    std::vector<Seconds> larger(4 * slots_, never);
    std::copy_n(&tree_[slots_], slots_, &larger[2 * slots_]);
    slots_ *= 2;
    for (std::size_t place = slots_ - 1; place > 0; --place)
      larger[place] = std::min(larger[2 * place], larger[2 * place + 1]);
    tree_ = std::move(larger);
  }

  std::size_t slots_ = 1;
  std::vector<Seconds> tree_ = std::vector<Seconds>(2, never);
};

}  // namespace collsim::flow
