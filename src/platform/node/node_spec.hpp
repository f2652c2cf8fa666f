#pragma once

#include <optional>

#include <string>
#include <vector>
#include "core/units.hpp"

namespace collsim {

inline constexpr int max_cores = 1 << 16;

inline constexpr int max_sockets = 64;

/// What the messages inside a node share.
struct MemorySystem {
  /// The payload that all of them can move together.
  Rate bandwidth = unlimited;
  /// The same while the buffers of a call fit in the `cache`.
  Rate cache_bandwidth = unlimited;
  Bytes cache;
  /// Into one socket, from all others.
  Rate socket_bandwidth = unlimited;
};

/// Nodes that differ from the rest.
struct NodeClass {
  /// As a Slurm host list, and as positions in the fabric, ascending.
  std::string hosts;
  std::vector<NodeId> nodes;
  std::optional<int> cores;
  std::optional<int> adapters;
  /// Of its cores and its memory, over that of the other nodes.
  double speed = 1;
};

/// The `node` section of a platform.
struct NodeSpec {
  int cores = 1;
  int sockets = 1;
  int gpus = 0;
  std::optional<Bytes> memory;
  /// The share of its link's data rate that an adapter achieves, and a ceiling such as its PCIe slot's.
  double adapter_efficiency = 1;
  Rate adapter_bandwidth = unlimited;
  /// The share of that which a message keeps while its sender receives too.
  double duplex_efficiency = 1;
  /// Messages per second that an adapter can send, and receive.
  std::optional<double> message_rate;
  /// The least that a message takes of an adapter if its sender's last one went to another rank.
  Seconds peer_switch_time;
  /// The same for a message whose connection is not among so many that the adapter keeps.
  Seconds connection_miss_time;
  int cached_connections = 4000;

  /// STREAM's triad on all cores.
  std::optional<Rate> stream_bandwidth;
  // These four are read through `memory_system`.
  std::optional<Rate> memory_bandwidth;
  std::optional<Rate> cache_bandwidth;
  std::optional<Bytes> cache;
  std::optional<Rate> socket_bandwidth;
  /// What a message between sockets takes longer.
  Seconds socket_latency{150e-9};
  /// One core's rate of copying: for local copies, and as the cap on each message inside the node.
  Rate copy_bandwidth = unlimited;
  /// One core's rate of reducing, in bytes of result.
  Rate reduce_bandwidth = unlimited;
  /// The mean of a random pause before each send.
  Seconds noise;
  /// The operating system takes a core away for so long, at random, and on average so often.
  Seconds detour;
  Seconds detour_interval{5e-3};
  /// For each block of a copy that rearranges blocks.
  Seconds pack_overhead;

  std::vector<NodeClass> classes;

  [[nodiscard]] int cores_of(NodeId node) const;
  [[nodiscard]] int most_cores() const;
  /// The values that are set, and for the others what follows from `stream_bandwidth`.
  [[nodiscard]] MemorySystem memory_system() const;
};

}  // namespace collsim
