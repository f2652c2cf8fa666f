#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "collectives/step.hpp"
#include "engines/flow/huge_pages.hpp"

namespace collsim::flow {

struct Pair {
  Rank from{-1};
  Rank to{};
  Context context = Context::World;

  bool operator==(const Pair&) const = default;
};

/// A hash table for the millions of pairs of a large all-to-all. Neighbouring ranks mostly send over the same distance
/// at the same time, so their pairs get neighbouring slots, and share the cache's lines.
template <typename Value>
class PairTable {
 public:
  /// Valid until the next change.
  [[nodiscard]] Value* find(Pair pair) {
    Slot& slot = slots_[place_of(pair)];
    return slot.is_free() ? nullptr : &slot.value;
  }
  /// For a pair that is not there.
  Value& add(Pair pair) {
    std::size_t& in_lane = sizes_[lane_of(pair)];
    if (4 * lanes * ++in_lane > 3 * slots_.size()) resize(2 * slots_.size());
    ++size_;
    return (slots_[place_of(pair)] = {.pair = pair}).value;  // NOLINT(bugprone-invalid-enum-default-initialization)
  }
  /// For one that is.
  void erase(Pair pair) {
    std::size_t hole = place_of(pair);
    for (std::size_t next = after(hole); !slots_[next].is_free(); next = after(next)) {
      if (wrapped(next - home_of(slots_[next].pair)) >= wrapped(next - hole))
        slots_[std::exchange(hole, next)] = slots_[next];
    }
    slots_[hole] = {};
    --sizes_[lane_of(pair)];
    if (--size_ < slots_.size() / 256 && slots_.size() > slots_kept) resize(slots_.size() / 8);
  }
  [[nodiscard]] std::size_t size() const { return size_; }
  void prefetch(Pair pair) const {
    const std::size_t home = home_of(pair);
    for (const std::size_t place : {home, after(home), after(after(home))}) __builtin_prefetch(&slots_[place]);
  }

 private:
  /// Every so many slots form a lane, which holds the pairs of every so many receivers.
  static constexpr std::size_t lanes = 4;
  static constexpr std::size_t slots_kept = 1 << 22;

  struct Slot {
    Pair pair;
    Value value;

    [[nodiscard]] bool is_free() const { return pair.from == Pair().from; }
  };

  [[nodiscard]] static std::size_t lane_of(Pair pair) { return index(pair.to) % lanes; }
  [[nodiscard]] std::size_t wrapped(std::size_t place) const { return place & (slots_.size() - 1); }
  [[nodiscard]] std::size_t after(std::size_t place) const { return wrapped(place + lanes); }
  [[nodiscard]] std::size_t home_of(Pair pair) const {
    constexpr std::uint64_t odd = 0x9e3779b97f4a7c15;
    const std::uint64_t block =
        ((index(pair.from) - index(pair.to)) << 40 ^ index(pair.context) << 20 ^ index(pair.to) / lanes) * odd;
    return wrapped(((block ^ block >> 32) * odd >> 32) * lanes + lane_of(pair));
  }
  /// The pair's slot, or the free one where it belongs.
  [[nodiscard]] std::size_t place_of(Pair pair) const {
    std::size_t place = home_of(pair);
    while (!slots_[place].is_free() && slots_[place].pair != pair) place = after(place);
    return place;
  }
  [[gnu::noinline]] void resize(std::size_t count) {
    for (const Slot& slot : std::exchange(slots_, Table<Slot>(count))) {
      if (!slot.is_free()) slots_[place_of(slot.pair)] = slot;
    }
  }

  Table<Slot> slots_ = Table<Slot>(8 * lanes);
  std::size_t size_ = 0;
  std::array<std::size_t, lanes> sizes_{};
};

}  // namespace collsim::flow
