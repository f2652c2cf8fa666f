#pragma once

#include "collectives/step.hpp"
#include "engines/flow/network.hpp"
#include "engines/flow/pair_table.hpp"

namespace collsim::flow {

/// A message from the first post, by either side, until both sides are done with it.
struct alignas(64) Message {
  Bytes size;
  /// Of the side that came first, until the other does; then the time of its arrival.
  Seconds time;
  /// What is still to pay: an eager message's receive overhead, or another's delay once both sides have posted.
  Seconds pending;
  /// What it takes of each link, envelope included.
  double wire_bytes = 0;
  Rank from{};
  Rank to{};
  BundleId bundle = BundleId::None;
  MessageId next_unmatched = MessageId::None;
  MessageId next_sent = MessageId::None;
  MessageId next_received = MessageId::None;
  /// MessageCost's, in seconds. A double would not fit the cache line.
  float overlapped_copy = 0;
  bool is_sent : 1 = false;
  bool is_eager : 1 = false;
  bool is_in_order : 1 = false;
  bool has_slot : 1 = false;
  bool has_arrived : 1 = false;
  bool wakes_sender : 1 = false;
  bool wakes_receiver : 1 = false;
  /// How many of the two sides still refer to it.
  std::int8_t holders = 2;
};

static_assert(sizeof(Message) == 64, "one cache line");

using MessagePool = Pool<MessageId, Message>;

/// A first-in, first-out list threaded through the member `Next` of its messages.
template <MessageId Message::* Next>
class MessageList {
 public:
  [[nodiscard]] bool empty() const { return first_ == MessageId::None; }
  [[nodiscard]] MessageId front() const { return first_; }
  void push(MessagePool& pool, MessageId id) {
    (empty() ? first_ : pool[last_].*Next) = id;
    last_ = id;
  }
  MessageId pop(const MessagePool& pool) { return std::exchange(first_, pool[first_].*Next); }

 private:
  MessageId first_ = MessageId::None;
  MessageId last_ = MessageId::None;
};

/// Pairs sends with receives, in the order in which each pair of ranks posts them in one context.
class Matcher {
 public:
  Matcher(MessagePool& pool, int ranks) : pool_(pool), inboxes_(ranks) {}

  /// The message that the other side posted earlier, or else a new one, which `is_new` then reports.
  MessageId match(Rank from, Rank to, Context context, bool as_sender, bool& is_new) {
    Inbox& inbox = inboxes_[index(to)];
    if (inbox.list.empty() || inbox.from != from || inbox.context != context) {
      const Pair pair{.from = from, .to = to, .context = context};
      if (Unmatched* list = inbox.overflowed > 0 ? overflow_.find(pair) : nullptr) {
        const MessageId id = take_or_add(*list, as_sender, is_new);
        if (list->empty()) {
          overflow_.erase(pair);
          --inbox.overflowed;
        }
        return id;
      }
      if (!inbox.list.empty()) {
        ++inbox.overflowed;
        return take_or_add(overflow_.add(pair), as_sender, is_new);
      }
      inbox.from = from;
      inbox.context = context;
    }
    return take_or_add(inbox.list, as_sender, is_new);
  }

  /// Whether it has outgrown the cache. A match then needs two fetches, one after the other.
  [[nodiscard]] bool is_large() const { return overflow_.size() > 1 << 15; }
  void prefetch(Pair pair) const { overflow_.prefetch(pair); }
  void prefetch_message(Pair pair) {
    if (const Unmatched* list = overflow_.find(pair)) __builtin_prefetch(&pool_[list->front()]);
  }

 private:
  /// Holds only sends or only receives.
  using Unmatched = MessageList<&Message::next_unmatched>;
  /// A rank mostly awaits one peer at a time, so that peer needs no hashing.
  struct Inbox {
    Unmatched list;
    Rank from{};
    Context context = Context::World;
    std::int32_t overflowed = 0;
  };

  MessageId take_or_add(Unmatched& list, bool as_sender, bool& is_new) {
    is_new = list.empty() || pool_[list.front()].is_sent == as_sender;
    if (!is_new) return list.pop(pool_);
    const MessageId id = pool_.take();
    pool_[id] = {};
    list.push(pool_, id);
    return id;
  }

  MessagePool& pool_;
  Table<Inbox> inboxes_;
  PairTable<Unmatched> overflow_;
};

}  // namespace collsim::flow
