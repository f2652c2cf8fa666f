#include "platform/node/node_spec.hpp"
#include <algorithm>

namespace collsim {
namespace {

/// A copy reads its source, reads its target into the cache and writes that back.
constexpr double memory_traffic_per_payload_byte = 3;
// Assumed: a last-level cache has about 2 MiB for each core, and twice the memory's bandwidth.
constexpr Bytes cache_per_core = 2 * MiB;
constexpr double cache_speedup = 2;
/// Assumed: STREAM on another socket's memory reaches half of the local rate, and of a copy's three streams only one
/// crosses the link.
constexpr double socket_link_per_memory = 1.5;

}  // namespace

int NodeSpec::cores_of(NodeId node) const {
  for (const NodeClass& other : classes) {
    if (std::ranges::binary_search(other.nodes, node)) return other.cores.value_or(cores);
  }
  return cores;
}

int NodeSpec::most_cores() const {
  int most = cores;
  for (const NodeClass& other : classes) most = std::max(most, other.cores.value_or(cores));
  return most;
}

MemorySystem NodeSpec::memory_system() const {
  MemorySystem usual;
  if (stream_bandwidth) usual.bandwidth = *stream_bandwidth / memory_traffic_per_payload_byte;
  usual.bandwidth = memory_bandwidth.value_or(usual.bandwidth);
  if (stream_bandwidth) {
    usual.cache = cache_per_core * cores;
    usual.cache_bandwidth = cache_speedup * usual.bandwidth;
  }
  usual.socket_bandwidth = usual.bandwidth * (socket_link_per_memory / sockets);
  return {.bandwidth = usual.bandwidth,
          .cache_bandwidth = cache_bandwidth.value_or(usual.cache_bandwidth),
          .cache = cache.value_or(usual.cache),
          .socket_bandwidth = socket_bandwidth.value_or(usual.socket_bandwidth)};
}

}  // namespace collsim
