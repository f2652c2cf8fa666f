#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "engines/flow/pair_table.hpp"
#include "engines/flow/pool.hpp"

namespace collsim::flow {

/// Lets one message flow at a time from each rank to each other. The rest wait in the order in which they got ready.
class SendQueues {
 public:
  explicit SendQueues(int ranks) : outboxes_(ranks) {}

  void make_room_for(Rank sender) { outboxes_.resize(std::max(outboxes_.size(), index(sender) + 1)); }
  /// Whether the message may flow now. If not, `release` returns it when its turn has come.
  bool admit(Rank from, Rank to, MessageId id) {
    Outbox& outbox = outboxes_[index(from)];
    if (outbox.to == to) return wait(outbox.waiting, id);
    if (outbox.overflowed > 0) {
      if (Waiting* waiting = overflow_.find({from, to})) return wait(*waiting, id);
    }
    if (outbox.to == nobody) {
      outbox.to = to;
    } else {
      overflow_.add({from, to});
      ++outbox.overflowed;
    }
    return true;
  }

  /// For when the flowing message has ended: the next, which now counts as flowing, or none.
  MessageId release(Rank from, Rank to) {
    Outbox& outbox = outboxes_[index(from)];
    if (outbox.to == to) {
      if (outbox.waiting.first == MessageId::None) outbox.to = nobody;
      return take(outbox.waiting);
    }
    if (const MessageId next = take(*overflow_.find({from, to})); next != MessageId::None) return next;
    overflow_.erase({from, to});
    --outbox.overflowed;
    return MessageId::None;
  }
  void prefetch(Rank from, Rank to) const {
    __builtin_prefetch(&outboxes_[index(from)]);
    overflow_.prefetch({from, to});
  }

 private:
  static constexpr Rank nobody{-1};

  struct Waiting {
    MessageId first = MessageId::None;
    MessageId last = MessageId::None;
  };
  /// A rank mostly sends to one peer at a time, so that peer needs no hashing.
  struct Outbox {
    Waiting waiting;
    Rank to = nobody;
    std::int32_t overflowed = 0;
  };

  bool wait(Waiting& waiting, MessageId id) {
    if (index(id) >= next_.size()) next_.resize(2 * index(id) + 1);
    next_[index(id)] = MessageId::None;
    (waiting.first == MessageId::None ? waiting.first : next_[index(waiting.last)]) = id;
    waiting.last = id;
    return false;
  }
  MessageId take(Waiting& waiting) {
    return waiting.first == MessageId::None ? MessageId::None
                                            : std::exchange(waiting.first, next_[index(waiting.first)]);
  }

  std::vector<Outbox> outboxes_;
  PairTable<Waiting> overflow_;
  /// For each waiting message, the one behind it.
  std::vector<MessageId> next_;
};

}  // namespace collsim::flow
