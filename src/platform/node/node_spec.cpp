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
  const Rate bandwidth =
      memory_bandwidth.value_or(stream_bandwidth.value_or(unlimited) / memory_traffic_per_payload_byte);
  return {.bandwidth = bandwidth,
          .cache_bandwidth = cache_bandwidth.value_or(stream_bandwidth ? cache_speedup * bandwidth : unlimited),
          .cache = cache.value_or(stream_bandwidth ? cache_per_core * cores : no_bytes),
          .socket_bandwidth = socket_bandwidth.value_or(bandwidth * (socket_link_per_memory / sockets))};
}

}  // namespace collsim
