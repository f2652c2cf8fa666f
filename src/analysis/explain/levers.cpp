#include "analysis/explain/levers.hpp"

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
  platform.node.memory_bandwidth = platform.node.memory_bandwidth * factor;
  platform.node.cache_bandwidth = platform.node.cache_bandwidth * factor;
}

void scale_adapters(Platform& platform, double factor) {
  platform.node.adapter_efficiency *= factor;
  platform.node.adapter_bandwidth = platform.node.adapter_bandwidth * factor;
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

void scale_latency(Platform& platform, double factor) {
  platform.fabric.switch_latency = platform.fabric.switch_latency * factor;
  platform.fabric.cable_latency = platform.fabric.cable_latency * factor;
  scale_costs(platform, &SizeClass::latency, factor);
  scale_costs(platform, &SizeClass::handshake, factor);
}

void scale_overhead(Platform& platform, double factor) {
  scale_costs(platform, &SizeClass::send_overhead, factor);
  scale_costs(platform, &SizeClass::receive_overhead, factor);
}

constexpr std::array<Lever, 8> levers{{
    {LeverId::Memory, "node memory bandwidth", "node.memory_bandwidth", scale_memory},
    {LeverId::Network, "bandwidth of all links", "fabric.link", scale_network},
    {LeverId::Adapters, "adapter bandwidth", "node.adapter_efficiency, fabric.adapters", scale_adapters},
    {LeverId::Uplinks, "bandwidth between switches", "fabric.oversubscription", scale_uplinks},
    {LeverId::Copying, "a core's copy rate", "node.copy_bandwidth, messages.*.eager_copy_*", scale_copying},
    {LeverId::Reducing, "a core's reduction rate", "node.reduce_bandwidth", scale_reducing},
    {LeverId::Latency, "latency", "messages.*.latency and handshake, fabric.*_latency", scale_latency},
    {LeverId::Overhead, "overhead", "messages.*.send_overhead and receive_overhead", scale_overhead},
}};

}  // namespace

std::span<const Lever> all_levers() { return levers; }

}  // namespace collsim
