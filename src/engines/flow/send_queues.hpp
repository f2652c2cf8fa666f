#pragma once

#include <absl/container/flat_hash_map.h>

#include <utility>
#include <vector>

#include "engines/flow/pool.hpp"

namespace collsim::flow {

/// Lets one message flow at a time from each rank to each other. The rest wait in the order in which they got ready.
class SendQueues {
 public:
  explicit SendQueues(int ranks) : outboxes_(ranks) {}

  /// Whether the message may flow now. If not, `release` returns it when its turn has come.
  bool admit(Rank from, Rank to, MessageId id) {
    Outbox& outbox = outboxes_[index(from)];
    if (outbox.to == to) return wait(outbox.waiting, id);
    if (outbox.overflowed > 0) {
      if (const auto found = overflow_.find({from, to}); found != overflow_.end()) return wait(found->second, id);
    }
    if (outbox.to == nobody) {
      outbox.to = to;
    } else {
      overflow_.try_emplace({from, to});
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
    const auto found = overflow_.find({from, to});
    if (found->second.first != MessageId::None) return take(found->second);
    overflow_.erase(found);
    --outbox.overflowed;
    return MessageId::None;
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
  absl::flat_hash_map<std::pair<Rank, Rank>, Waiting> overflow_;
  /// For each waiting message, the one behind it.
  std::vector<MessageId> next_;
};

}  // namespace collsim::flow
