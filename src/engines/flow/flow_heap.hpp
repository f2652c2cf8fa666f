#pragma once

#include <utility>
#include <vector>

#include "engines/flow/pool.hpp"

namespace collsim::flow {

/// Queues of messages, each ordered by a mark. They are pairing heaps threaded through one table, so a queue is two
/// numbers. Marks mostly come in ascending order; the heap is then a plain list.
class FlowHeaps {
 public:
  struct Heap {
    MessageId first = MessageId::None;
    /// The latest to be pushed, while it is in the heap.
    MessageId latest = MessageId::None;

    [[nodiscard]] bool empty() const { return first == MessageId::None; }
  };

  [[nodiscard]] double least_mark(Heap heap) const { return nodes_[index(heap.first)].mark; }

  void prefetch(MessageId id) const {
    if (index(id) < nodes_.size()) __builtin_prefetch(&nodes_[index(id)]);
  }

  void push(Heap& heap, MessageId id, double mark) {
    if (index(id) >= nodes_.size()) nodes_.resize(index(id) + index(id) / 16 + 16);
    at(id) = {mark};
    if (heap.latest != MessageId::None && at(heap.latest).mark <= mark) {
      adopt(heap.latest, id);
    } else {
      heap.first = meld(heap.first, id);
    }
    heap.latest = id;
  }

  MessageId pop(Heap& heap) {
    const MessageId top = heap.first;
    if (heap.latest == top) heap.latest = MessageId::None;
    heap.first = at(top).child;
    if (!heap.empty() && at(heap.first).sibling != MessageId::None) heap.first = meld_siblings(heap.first);
    return top;
  }

 private:
  struct Node {
    double mark = 0;
    MessageId child = MessageId::None;
    MessageId sibling = MessageId::None;
  };

  Node& at(MessageId id) { return nodes_[index(id)]; }

  void adopt(MessageId parent, MessageId child) { at(child).sibling = std::exchange(at(parent).child, child); }

  /// Only `a` may be none.
  MessageId meld(MessageId a, MessageId b) {
    if (a == MessageId::None) return b;
    if (at(b).mark < at(a).mark) std::swap(a, b);
    adopt(a, b);
    return a;
  }

  /// Melds neighbours, then the pairs from last to first.
  MessageId meld_siblings(MessageId next) {
    const auto unlink = [this](MessageId& list) {
      return std::exchange(list, std::exchange(at(list).sibling, MessageId::None));
    };
    MessageId pairs = MessageId::None;
    while (next != MessageId::None) {
      MessageId pair = unlink(next);
      if (next != MessageId::None) pair = meld(pair, unlink(next));
      at(pair).sibling = std::exchange(pairs, pair);
    }
    MessageId root = MessageId::None;
    while (pairs != MessageId::None) root = meld(root, unlink(pairs));
    return root;
  }

  Table<Node> nodes_;
};

}  // namespace collsim::flow
