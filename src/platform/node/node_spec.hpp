#pragma once

#include <optional>

#include "core/units.hpp"

namespace collsim {

inline constexpr int max_cores = 1 << 16;

/// The `node` section of a platform.
struct NodeSpec {
  int cores = 1;
  std::optional<Bytes> memory;
  /// The share of its link's data rate that an adapter achieves, and a ceiling such as its PCIe slot's.
  double adapter_efficiency = 1;
  Rate adapter_bandwidth = unlimited;
  /// The payload that all messages inside the node can move together.
  Rate memory_bandwidth = unlimited;
  /// The same while the buffers of a call fit in the node's `cache`.
  Rate cache_bandwidth = unlimited;
  Bytes cache;
  /// One core's rate of copying: for local copies, and as the cap on each message inside the node.
  Rate copy_bandwidth = unlimited;
  /// One core's rate of reducing, in bytes of result.
  Rate reduce_bandwidth = unlimited;
  /// The mean of a random pause before each send.
  Seconds noise;
};

}  // namespace collsim
