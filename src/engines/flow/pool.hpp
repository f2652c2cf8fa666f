#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/units.hpp"
#include "engines/flow/huge_pages.hpp"

namespace collsim::flow {

/// Items addressed by id, whose places are used again once released. Adding one may move the others.
template <typename Id, typename Item>
class Pool {
 public:
  /// The item is as its last user left it.
  Id take() {
    if (free_.empty()) {
      if (items_.size() == items_.capacity()) grow();
      items_.emplace_back();
      return static_cast<Id>(items_.size() - 1);
    }
    const Id id = free_.back();
    free_.pop_back();
    return id;
  }
  void release(Id id) { free_.push_back(id); }

  Item& operator[](Id id) { return items_[index(id)]; }
  const Item& operator[](Id id) const { return items_[index(id)]; }
  [[nodiscard]] std::size_t in_use() const { return items_.size() - free_.size(); }

 private:
  /// Pages cost nothing until they are touched, and each move touches them anew. So a large pool moves seldom.
  [[gnu::noinline]] void grow() {
    constexpr std::size_t small = (std::size_t{1} << 20) / sizeof(Item);
    const std::size_t size = items_.size();
    items_.reserve(size < small ? 2 * size + 1 : std::max(2 * size, std::min(32 * size, 1024 * small)));
  }

  Table<Item> items_;
  std::vector<Id> free_;
};

enum class MessageId : std::int32_t { None = -1 };

/// Events this close together happen at once, as in SimGrid at the precision that collsim gives it.
inline constexpr Seconds instant{1e-12};
inline constexpr Seconds never{std::numeric_limits<double>::infinity()};

/// The bits of a time. Times are not negative, so ticks have the same order, and they compare faster.
using Tick = std::uint64_t;
constexpr Tick to_tick(Seconds time) { return std::bit_cast<Tick>(time.value()); }
constexpr Seconds to_time(Tick tick) { return Seconds(std::bit_cast<double>(tick)); }

}  // namespace collsim::flow
