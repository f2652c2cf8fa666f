#include "platform/levers.hpp"

#include <array>

namespace collsim {
namespace {

template <typename Value>
void scale_costs(Platform& platform, Value SizeClass::* cost, double factor) {
  for (Transport* transport : {&platform.inter_node, &platform.intra_node}) {
    transport->smallest.*cost = transport->smallest.*cost * factor;
    for (SizeClass& costs : transport->by_size) costs.*cost = costs.*cost * factor;
  }
}

void scale_memory(Platform& platform, double factor) {
  const MemorySystem memory = platform.node.memory_system();
  platform.node.memory_bandwidth = memory.bandwidth * factor;
  platform.node.socket_bandwidth = memory.socket_bandwidth * factor;
  platform.node.cache_bandwidth = memory.cache_bandwidth * factor;
  platform.node.cache = memory.cache;
}

void scale_adapters(Platform& platform, double factor) {
  platform.node.adapter_efficiency *= factor;
  platform.node.adapter_bandwidth = platform.node.adapter_bandwidth * factor;
  platform.gpu.staging_bandwidth = platform.gpu.staging_rate() * factor;
  platform.gpu.peer_bandwidth = platform.gpu.peer_rate();
  platform.gpu.pcie_bandwidth = platform.gpu.pcie_rate() * factor;
  platform.node.peer_switch_time = platform.node.peer_switch_time / factor;
  if (platform.node.message_rate) *platform.node.message_rate *= factor;
}

void scale_uplinks(Platform& platform, double factor) { platform.fabric.efficiency *= factor; }

void scale_network(Platform& platform, double factor) {
  scale_adapters(platform, factor);
  scale_uplinks(platform, factor);
}

void scale_copying(Platform& platform, double factor) {
  platform.node.copy_bandwidth = platform.node.copy_bandwidth * factor;
  scale_costs(platform, &SizeClass::eager_copy_in, factor);
  scale_costs(platform, &SizeClass::eager_copy_out, factor);
}

void scale_reducing(Platform& platform, double factor) {
  platform.node.reduce_bandwidth = platform.node.reduce_bandwidth * factor;
}

void scale_software_latency(Platform& platform, double factor) {
  platform.poll_latency = platform.poll_latency * factor;
  scale_costs(platform, &SizeClass::latency, factor);
  scale_costs(platform, &SizeClass::handshake, factor);
}

void scale_latency(Platform& platform, double factor) {
  platform.fabric.switch_latency = platform.fabric.switch_latency * factor;
  platform.fabric.cable_latency = platform.fabric.cable_latency * factor;
  platform.fabric.sharp.latency = platform.fabric.sharp.latency * factor;
  platform.node.socket_latency = platform.node.socket_latency * factor;
  for (ProtocolLatencies* hop : {&platform.gpu.peer_latency, &platform.gpu.network_latency})
    *hop = {.ll = hop->ll * factor, .ll128 = hop->ll128 * factor, .simple = hop->simple * factor};
  scale_software_latency(platform, factor);
}

void scale_overhead(Platform& platform, double factor) {
  platform.node.pack_overhead = platform.node.pack_overhead * factor;
  platform.match_overhead = platform.match_overhead * factor;
  platform.call_overhead = platform.call_overhead * factor;
  platform.inter_node.lone_send_overhead = platform.inter_node.lone_send_overhead * factor;
  scale_costs(platform, &SizeClass::send_overhead, factor);
  scale_costs(platform, &SizeClass::receive_overhead, factor);
}

constexpr std::array<Lever, lever_count> levers{{
    {.id = LeverId::Memory,
     .name = "node memory bandwidth",
     .keys = "node.stream_bandwidth or node.memory_bandwidth",
     .scale = scale_memory},
    {.id = LeverId::Network, .name = "bandwidth of all links", .keys = "fabric.link", .scale = scale_network},
    {.id = LeverId::Adapters,
     .name = "adapter bandwidth",
     .keys = "node.adapter_efficiency, fabric.adapters",
     .scale = scale_adapters},
    {.id = LeverId::Uplinks,
     .name = "bandwidth between switches",
     .keys = "fabric.oversubscription",
     .scale = scale_uplinks},
    {.id = LeverId::Copying,
     .name = "a core's copy rate",
     .keys = "node.copy_bandwidth, messages.*.eager_copy_*",
     .scale = scale_copying},
    {.id = LeverId::Reducing,
     .name = "a core's reduction rate",
     .keys = "node.reduce_bandwidth",
     .scale = scale_reducing},
    {.id = LeverId::Latency,
     .name = "latency",
     .keys = "messages.*.latency and handshake, fabric.*_latency",
     .scale = scale_latency},
    {.id = LeverId::Overhead, .name = "overhead", .keys = "messages.*_overhead", .scale = scale_overhead},
}};

void scale_nvlink(Platform& platform, double factor) {
  platform.gpu.peer_bandwidth = platform.gpu.peer_rate() * factor;
}

void scale_simple_channels(Platform& platform, double factor) {
  platform.gpu.simple_channel = platform.gpu.channel_rate(GpuProtocol::Simple) * factor;
}

void scale_low_latency_channels(Platform& platform, double factor) {
  platform.gpu.ll_channel = platform.gpu.channel_rate(GpuProtocol::LL) * factor;
  platform.gpu.ll128_channel = platform.gpu.channel_rate(GpuProtocol::LL128) * factor;
}

void scale_launch(Platform& platform, double factor) { platform.gpu.launch_factor *= factor; }

constexpr std::array<Lever, lever_count> gpu_levers{{
    {.id = LeverId::Memory, .name = "bandwidth between GPUs", .keys = "gpu.peer_bandwidth", .scale = scale_nvlink},
    levers[index(LeverId::Network)],
    levers[index(LeverId::Adapters)],
    levers[index(LeverId::Uplinks)],
    {.id = LeverId::Copying,
     .name = "a channel's rate with Simple",
     .keys = "gpu.simple.channel_bandwidth",
     .scale = scale_simple_channels},
    {.id = LeverId::Reducing,
     .name = "the same with LL and LL128",
     .keys = "gpu.ll*.channel_bandwidth",
     .scale = scale_low_latency_channels},
    {.id = LeverId::Latency,
     .name = "latency",
     .keys = "gpu.*.peer_latency and network_latency",
     .scale = scale_latency},
    {.id = LeverId::Overhead, .name = "launch latency", .keys = "gpu.launch_factor", .scale = scale_launch},
}};

}  // namespace

std::span<const Lever> levers_of(const Machine& machine) { return machine.is_on_gpus() ? gpu_levers : levers; }

void scale_cores(Platform& platform, double factor) {
  scale_copying(platform, factor);
  scale_reducing(platform, factor);
  scale_overhead(platform, 1 / factor);
  scale_software_latency(platform, 1 / factor);
}

}  // namespace collsim
