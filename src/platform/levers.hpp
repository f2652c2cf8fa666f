#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "platform/machine.hpp"

namespace collsim {

enum class LeverId : std::uint8_t { Memory, Network, Adapters, Uplinks, Copying, Reducing, Latency, Overhead };

inline constexpr std::size_t lever_count = index(LeverId::Overhead) + 1;

/// One of a machine's main parameters, which may stand for several keys.
struct Lever {
  LeverId id;
  std::string_view name;
  std::string_view keys;
  void (*scale)(Platform& platform, double factor);
};

/// In the order of their ids. On GPUs, `Memory` is NVLink, and `Copying` and `Reducing` are the channels' rates.
[[nodiscard]] std::span<const Lever> levers_of(const Machine& machine);
/// Makes all that cores do for messages that many times as fast.
void scale_cores(Platform& platform, double factor);

}  // namespace collsim
