#pragma once

#include <functional>
#include <span>
#include <vector>

namespace collsim {

/// The runs of neighbouring items that have the same key.
template <typename Item, typename Key>
[[nodiscard]] std::vector<std::span<Item>> runs_of(std::span<Item> items, Key key) {
  std::vector<std::span<Item>> runs;
  for (std::size_t first = 0, next = 1; first < items.size(); ++next) {
    if (next < items.size() && std::invoke(key, items[next]) == std::invoke(key, items[first])) continue;
    runs.push_back(items.subspan(first, next - first));
    first = next;
  }
  return runs;
}

}  // namespace collsim
