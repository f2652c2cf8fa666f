#pragma once

// What C++23 has as ranges::to, contains and append_range, and a few more such.

#include <algorithm>
#include <functional>
#include <ranges>
#include <span>
#include <string_view>
#include <vector>

namespace collsim {

template <typename Items, typename Function>
using ResultFor = std::decay_t<std::invoke_result_t<Function&, std::ranges::range_reference_t<Items>>>;

/// What `function` gives for each item.
template <typename Items, typename Function>
[[nodiscard]] std::vector<ResultFor<Items, Function>> mapped(Items&& items, Function function) {
  std::vector<ResultFor<Items, Function>> results;
  if constexpr (std::ranges::sized_range<Items>) results.reserve(std::ranges::size(items));
  for (std::ranges::range_reference_t<Items> item : items) results.push_back(std::invoke(function, item));
  return results;
}

/// The items that pass the test.
template <typename Items, typename Test>
[[nodiscard]] std::vector<std::ranges::range_value_t<Items>> filtered(const Items& items, Test test) {
  std::vector<std::ranges::range_value_t<Items>> kept;
  std::ranges::copy_if(items, std::back_inserter(kept), test);
  return kept;
}

template <typename Items, typename Function = std::identity>
[[nodiscard]] ResultFor<Items, Function> sum_of(Items&& items, Function function = {}) {
  ResultFor<Items, Function> sum{};
  for (std::ranges::range_reference_t<Items> item : items) sum += std::invoke(function, item);
  return sum;
}

template <typename Items, typename Value, typename Key = std::identity>
  requires(!std::convertible_to<Items, std::string_view>)
[[nodiscard]] bool contains(const Items& items, const Value& value, Key key = {}) {
  return std::ranges::find(items, value, key) != std::ranges::end(items);
}

/// The list's size if it has no such item.
template <typename Items, typename Value, typename Key = std::identity>
[[nodiscard]] std::size_t index_of(const Items& items, const Value& value, Key key = {}) {
  return std::ranges::find(items, value, key) - std::ranges::begin(items);
}

template <typename Item, typename Items>
void append(std::vector<Item>& list, const Items& more) {
  list.insert(list.end(), std::ranges::begin(more), std::ranges::end(more));
}

/// Appends the item unless the list has it already.
template <typename Item>
void add_once(std::vector<Item>& list, const std::type_identity_t<Item>& item) {
  if (!contains(list, item)) list.push_back(item);
}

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
