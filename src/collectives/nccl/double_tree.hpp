#pragma once

#include <array>
#include <bit>

namespace collsim::nccl {

/// One node's place in either of two binary trees over the same nodes. A leaf of the first is mostly an inner node of
/// the second, so that with half of the data on each, all adapters have about the same load.
struct DoubleTreeSeat {
  static constexpr int none = -1;

  DoubleTreeSeat(int node, int nodes, bool is_second_tree) {
    const bool is_even = nodes % 2 == 0;
    const auto node_of = [&](int label) {
      return !is_second_tree ? label : is_even ? nodes - 1 - label : (label + 1) % nodes;
    };
    const int own = is_second_tree && !is_even ? (node + nodes - 1) % nodes : node_of(node);
    if (own == 0) {
      if (nodes > 1) children[1] = node_of(static_cast<int>(std::bit_floor(static_cast<unsigned>(nodes - 1))));
      return;
    }
    const int bit = own & -own;
    is_second_child = (own & 2 * bit) != 0 || own + bit >= nodes;
    parent = node_of(is_second_child ? own - bit : own + bit);
    int step = bit / 2;
    if (step > 0) children[0] = node_of(own - step);
    while (own + step >= nodes) step /= 2;
    if (step > 0) children[1] = node_of(own + step);
  }

  int parent = none;
  bool is_second_child = false;
  std::array<int, 2> children{none, none};
};

}  // namespace collsim::nccl
