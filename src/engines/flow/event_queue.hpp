#pragma once

#include <bit>
#include <queue>
#include <vector>

#include "engines/flow/pool.hpp"

namespace collsim::flow {

/// Events in order of time. Collectives run in lockstep, so most events share their time with many others: those are
/// chained behind one element of the heap, which a small cache of recent times finds.
template <typename Event>
class EventQueue {
 public:
  void push(Seconds time, Event event) {
    const EntryId entry = entries_.take();
    entries_[entry] = {event, EntryId::None};
    Chain& recent = recent_for(time);
    if (recent.time == time) {
      entries_[recent.entry].next = entry;
    } else {
      heap_.push({time, entry});
    }
    recent = {time, entry};
  }

  [[nodiscard]] Seconds next_time() const { return heap_.empty() ? never : heap_.top().time; }

  template <typename Handler>
  void pop_until(Seconds limit, Handler handle) {
    while (next_time() <= limit) {
      const Chain chain = heap_.top();
      heap_.pop();
      if (recent_for(chain.time).time == chain.time) recent_for(chain.time) = {};
      for (EntryId id = chain.entry; id != EntryId::None;) {
        const Entry entry = entries_[id];
        entries_.release(id);
        id = entry.next;
        handle(entry.event);
      }
    }
  }

 private:
  enum class EntryId : std::int32_t { None = -1 };
  struct Entry {
    Event event;
    EntryId next;
  };
  /// In the heap `entry` is the first of the chain, and in the cache the last.
  struct Chain {
    Seconds time = never;
    EntryId entry = EntryId::None;
    bool operator>(const Chain& other) const { return time > other.time; }
  };

  static constexpr int cache_bits = 12;

  Chain& recent_for(Seconds time) {
    return recent_[std::bit_cast<std::uint64_t>(time.value()) * 0x9e3779b97f4a7c15 >> (64 - cache_bits)];
  }

  Pool<EntryId, Entry> entries_;
  std::priority_queue<Chain, std::vector<Chain>, std::greater<>> heap_;
  std::vector<Chain> recent_ = std::vector<Chain>(1 << cache_bits);
};

}  // namespace collsim::flow
