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

/// In the order of their ids. On GPUs, `Memory` is NVLink, and `Copying` and `Reducing` are the channels' rates.
[[nodiscard]] std::span<const Lever> all_levers(bool on_gpus = false);

}  // namespace collsim
