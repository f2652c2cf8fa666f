#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace collsim {

/// SplitMix64's mixing of a state and a further number.
[[nodiscard]] constexpr std::uint64_t mix(std::uint64_t state, std::uint64_t number) {
  state = (state ^ number) + 0x9e3779b97f4a7c15;
  state = (state ^ state >> 30) * 0xbf58476d1ce4e5b9;
  state = (state ^ state >> 27) * 0x94d049bb133111eb;
  return state ^ state >> 31;
}

/// Mixed bits as a number from 0 to just below 1.
[[nodiscard]] constexpr double unit_interval(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

/// Keeps the choices that one seed makes independent of each other.
enum class Purpose : std::uint8_t {
  Routing,
  DeadCables,
  DeadSwitches,
  SlowCables,
  SlowSwitches,
  SlowNodes,
  Allocation,
  Background,
  Pairings,
  Noise,
  ComputeSpread,
  Draws
};

[[nodiscard]] constexpr std::uint64_t seed_for(std::uint64_t seed, Purpose purpose) {
  return mix(mix(0, seed), static_cast<std::uint64_t>(purpose));
}

/// Unlike std::shuffle, this gives the same order with every standard library.
template <typename Item>
[[nodiscard]] std::vector<Item> shuffled(std::vector<Item> items, std::uint64_t seed) {
  for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[mix(seed, left) % left]);
  return items;
}

}  // namespace collsim
