#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "platform/platform.hpp"

namespace collsim {

enum class LeverId : std::uint8_t { Memory, Network, Adapters, Uplinks, Copying, Reducing, Latency, Overhead };

/// One of a machine's main parameters, which may stand for several keys.
struct Lever {
  LeverId id;
  std::string_view name;
  std::string_view keys;
  void (*scale)(Platform& platform, double factor);
};

[[nodiscard]] std::span<const Lever> all_levers();

}  // namespace collsim
