#include "platform/keys/unused_keys.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/text.hpp"

namespace collsim {
namespace {

// Each of these is a key or a section.

constexpr std::array<std::string_view, 18> keys_of_mpi{"messages",
                                                       "node.stream_bandwidth",
                                                       "node.memory",
                                                       "node.duplex_efficiency",
                                                       "node.message_rate",
                                                       "node.peer_switch_time",
                                                       "node.cached_connections",
                                                       "node.connection_miss_time",
                                                       "node.memory_bandwidth",
                                                       "node.cache",
                                                       "node.cache_bandwidth",
                                                       "node.socket_bandwidth",
                                                       "node.socket_latency",
                                                       "node.copy_bandwidth",
                                                       "node.reduce_bandwidth",
                                                       "node.detour",
                                                       "node.detour_interval",
                                                       "node.pack_overhead"};

constexpr std::array<std::string_view, 18> keys_of_topology{"fabric.queue_pairs",
                                                            "fabric.congestion_spreading",
                                                            "fabric.topology",
                                                            "fabric.radix",
                                                            "fabric.oversubscription",
                                                            "fabric.dimensions",
                                                            "fabric.group_size",
                                                            "fabric.routing",
                                                            "fabric.tables",
                                                            "placement.policy",
                                                            "placement.spread",
                                                            "placement.background_load",
                                                            "placement.service_hosts",
                                                            "placement.production",
                                                            "placement.neighbour_load",
                                                            "placement.neighbour_delay",
                                                            "faults",
                                                            "seed"};

/// Hockney's model has the costs of one empty and one large message that are alone, and the rate of reducing.
constexpr std::array<std::string_view, 36> keys_beyond_hockney{"gpu.post_overhead",
                                                               "gpu.fences",
                                                               "fabric.sharp_latency",
                                                               "node.sockets",
                                                               "node.classes",
                                                               "node.duplex_efficiency",
                                                               "node.message_rate",
                                                               "node.peer_switch_time",
                                                               "node.cached_connections",
                                                               "node.connection_miss_time",
                                                               "node.cache",
                                                               "node.cache_bandwidth",
                                                               "node.socket_bandwidth",
                                                               "node.socket_latency",
                                                               "node.detour",
                                                               "node.detour_interval",
                                                               "node.pack_overhead",
                                                               "node.noise",
                                                               "gpu.launch_factor",
                                                               "gpu.ll",
                                                               "gpu.ll128",
                                                               "gpu.simple.channel_bandwidth",
                                                               "messages.one_at_a_time",
                                                               "messages.in_order",
                                                               "messages.copies_in_turn",
                                                               "messages.progress",
                                                               "messages.call_overhead",
                                                               "messages.match_overhead",
                                                               "messages.inter_node.eager_copy_in",
                                                               "messages.inter_node.eager_copy_out",
                                                               "messages.inter_node.header",
                                                               "messages.intra_node.eager_copy_in",
                                                               "messages.intra_node.eager_copy_out",
                                                               "messages.intra_node.header",
                                                               "solver",
                                                               "ranges"};

bool is_under(std::string_view key, std::string_view section) {
  return key.starts_with(section) && (key.size() == section.size() || key[section.size()] == '.');
}

bool is_among(std::string_view key, std::span<const std::string_view> sections) {
  return std::ranges::any_of(sections, [key](std::string_view section) { return is_under(key, section); });
}

}  // namespace

std::optional<std::string_view> why_unused(std::string_view key, const Platform& platform, PlatformUse use) {
  const NodeSpec& node = platform.node;
  if (use.is_on_gpus && (is_among(key, keys_of_mpi) || key == "node.cores"))
    return "this is for MPI on a node's cores, and NCCL does not use it. The section 'gpu' has NCCL's costs";
  if (key == "placement.service_hosts" && platform.fabric.topology != Topology::Imported)
    return "only the hosts of an imported fabric have names";
  if (use.is_on_gpus && key == "node.sockets" && platform.gpu.has_gpudirect)
    return "NCCL uses the sockets only with gpu.gpudirect=no";
  if (!use.is_on_gpus && (is_under(key, "gpu") || (key == "node.gpus" && platform.has_gpus())))
    return "this is for NCCL, and an MPI library does not use it";
  if (key == "node.stream_bandwidth" && node.memory_bandwidth && node.cache && node.cache_bandwidth)
    return "node.memory_bandwidth, node.cache and node.cache_bandwidth are set, so nothing follows from this; change "
           "those";
  if (key.starts_with("placement.neighbour_") && !platform.placement.is_in_production &&
      !platform.origins.has("placement.production"))
    return "a job has neighbours only with placement.production=yes";
  if (use.is_in_formula && is_among(key, keys_of_topology))
    return "the hockney engine is a formula that sees no topology, routes, placement or faults; use --engine flow";
  if (use.is_in_formula && is_among(key, keys_beyond_hockney))
    return "the hockney engine is a formula that has no term for this; use --engine flow";
  return std::nullopt;
}

void require_used_overrides(const Platform& platform, PlatformUse use) {
  for (const Override& change : platform.overrides) {
    if (const std::optional<std::string_view> cause = why_unused(change.key, platform, use)) change.value.fail(*cause);
  }
}

std::optional<std::string> note_on_unused_keys(const Platform& platform) {
  if (!platform.has_gpus() || platform.origins.has("messages")) return std::nullopt;
  std::vector<std::string> places;
  for (const std::string_view key : keys_of_mpi) {
    if (platform.origins.has(key) && !contains(platform.overrides, key, &Override::key))
      places.push_back(platform.origins.place_of(key));
  }
  if (places.empty()) return std::nullopt;
  return fmt::format("{}: NCCL does not use this, and the platform describes no MPI", join(places, "; "));
}

}  // namespace collsim
