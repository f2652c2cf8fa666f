#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "collectives/collective.hpp"
#include "core/random.hpp"

namespace collsim {

/// A step of communication and the computation before it, or a loop of such. Its figures are sums over all its turns.
struct LoopItem {
  /// The same for items that differ only in their figures.
  std::uint64_t form = 0;
  Collective collective{};
  /// The dimension of the grid that it runs along; negative for all ranks.
  int dimension = -1;
  std::int64_t calls = 1;
  double computation = 0;
  /// Its size. For a halo, those of a face, an edge and a corner.
  std::array<double, 3> sizes{};
  /// Of a loop.
  std::int64_t turns = 1;
  std::vector<LoopItem> body;

  /// For one of the same form.
  void add(const LoopItem& other) {
    calls += other.calls;
    computation += other.computation;
    std::ranges::transform(sizes, other.sizes, sizes.begin(), std::plus<>());
    for (std::size_t nth = 0; nth < body.size(); ++nth) body[nth].add(other.body[nth]);
  }
};

/// Finds the loops of a sequence as it grows: whenever its last items repeat those before them, they become a further
/// turn.
class LoopFinder {
 public:
  void append(LoopItem item) {
    items_.push_back(std::move(item));
    while (fold_end()) {
    }
  }
  [[nodiscard]] const std::vector<LoopItem>& items() const { return items_; }

 private:
  static constexpr std::size_t longest_body = 512;

  bool fold_end() {
    for (std::size_t length = 1; length < items_.size() && length <= longest_body; ++length) {
      const std::span<const LoopItem> last = std::span(items_).last(length);
      const std::span<LoopItem> before = std::span(items_).first(items_.size() - length);
      const auto is_repeated = [&](std::span<const LoopItem> earlier) {
        return std::ranges::equal(earlier, last, {}, &LoopItem::form, &LoopItem::form);
      };
      const bool continues_loop = is_repeated(before.back().body);
      if (!continues_loop && (before.size() < length || !is_repeated(before.last(length)))) continue;
      LoopItem loop =
          continues_loop ? std::move(before.back()) : LoopItem{.body = {before.end() - std::ssize(last), before.end()}};
      loop.form = mix(0, ++loop.turns);
      for (std::size_t nth = 0; nth < length; ++nth) {
        loop.body[nth].add(last[nth]);
        loop.form = mix(loop.form, last[nth].form);
      }
      items_.resize(before.size() - (continues_loop ? 1 : length));
      items_.push_back(std::move(loop));
      return true;
    }
    return false;
  }

  std::vector<LoopItem> items_;
};

}  // namespace collsim
