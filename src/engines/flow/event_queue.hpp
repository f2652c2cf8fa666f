#pragma once

#include <absl/container/btree_map.h>

#include <cmath>
#include <vector>

#include "engines/flow/pool.hpp"

namespace collsim::flow {

/// Events in order of time. Collectives often run in lockstep, so that an event shares its time with many others: those
/// are chained behind one element of the heap, which a small cache of recent times finds. Once the heap
/// would outgrow the processor's cache, events wait unsorted in short slices of time until theirs comes.
template <typename Event>
class EventQueue {
 public:
  void push(Seconds time, Event event) {
    if (heap_.size() < most_chains && slices_.empty()) [[likely]] {
      sort_in(time, event);
    } else {
      put_off(time, event);
    }
  }

  /// Calls `prepare` for each event that it takes from a slice.
  template <typename Preparer>
  [[nodiscard]] Seconds next_time(Preparer prepare) {
    while (!slices_.empty() && slices_.begin()->first <= to_time(heap_[1].tick) + instant) {
      for (const auto& [time, event] : slices_.begin()->second) {
        prepare(event);
        sort_in(time, event);
      }
      sorted_until_ = slices_.begin()->first + slice;
      slices_.erase(slices_.begin());
    }
    return to_time(heap_[1].tick);
  }

  template <typename Handler>
  void pop_until(Seconds limit, Handler handle) {
    while (heap_[1].tick <= to_tick(limit)) {
      const Chain chain = pop();
      if (Chain& recent = recent_for(chain.tick); recent.tick == chain.tick) recent = no_chain;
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
    Tick tick;
    EntryId entry;
  };

  static constexpr std::size_t most_chains = 1 << 15;
  static constexpr Seconds slice{0x1p-22};
  static constexpr int cache_bits = 10;
  static constexpr Chain no_chain{to_tick(never), EntryId::None};

  Chain& recent_for(Tick tick) { return recent_[tick * 0x9e3779b97f4a7c15 >> (64 - cache_bits)]; }

  [[gnu::noinline]] void put_off(Seconds time, Event event) {
    if (time < sorted_until_) return sort_in(time, event);
    slices_[slice * std::floor(time / slice)].emplace_back(time, event);
  }

  void sort_in(Seconds time, Event event) {
    const EntryId entry = entries_.take();
    entries_[entry] = {event, EntryId::None};
    const Tick tick = to_tick(time);
    Chain& recent = recent_for(tick);
    if (recent.tick == tick) {
      entries_[recent.entry].next = entry;
    } else {
      heap_.push_back(no_chain);
      sift_up(heap_.size() - 2, {tick, entry});
    }
    recent = {tick, entry};
  }

  void sift_up(std::size_t place, Chain chain) {
    for (; chain.tick < heap_[place / 2].tick; place /= 2) heap_[place] = heap_[place / 2];
    heap_[place] = chain;
  }

  /// Unlike std::pop_heap, it picks each child without a branch. That halves its time.
  Chain pop() {
    const Chain top = heap_[1];
    heap_.pop_back();
    const Chain last = std::exchange(heap_.back(), no_chain);
    const std::size_t end = heap_.size() - 1;
    std::size_t hole = 1;
    for (std::size_t child = 2; child < end; child = 2 * hole) {
      child += static_cast<std::size_t>(heap_[child + 1].tick < heap_[child].tick);
      heap_[hole] = heap_[child];
      hole = child;
    }
    if (end > 1) sift_up(hole, last);
    return top;
  }

  Pool<EntryId, Entry> entries_;
  /// Between two sentinels.
  std::vector<Chain> heap_{{0, EntryId::None}, no_chain};
  std::vector<Chain> recent_ = std::vector<Chain>(1 << cache_bits, no_chain);
  /// By when they begin.
  absl::btree_map<Seconds, std::vector<std::pair<Seconds, Event>>> slices_;
  Seconds sorted_until_;
};

}  // namespace collsim::flow
