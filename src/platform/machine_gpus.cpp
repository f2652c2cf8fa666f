// The part of Machine that concerns messages between GPUs. docs/gpus.md gives the model.

#include <algorithm>
#include <cmath>

#include "platform/fabric/network.hpp"
#include "platform/machine.hpp"

namespace collsim {
namespace {

/// By protocol: the payload's share of the bytes that are sent.
constexpr std::array payload_share{1.0 / 2, 15.0 / 16, 1.0};
/// Under LL a thread moves 8 bytes, and then waits for the next flag.
constexpr double ll_bytes_per_warp = 32 * 8;
/// What NCCL's tuning model expects NVSwitch to keep of the links' rate when it reduces.
constexpr double multicast_efficiency = 5.0 / 6;

Seconds channel_work(const GpuSpec& gpu, Bytes size, ChannelUse use) {
  if (use.half_channels == 0) return {};
  const double of_channel = size.real() / (use.half_channels / 2.0);
  const Seconds copying(of_channel / gpu.channel_rate(use.protocol).value());
  if (use.protocol != GpuProtocol::LL) return copying;
  return copying +
         gpu.peer_latency.ll * (use.repeats * std::ceil(of_channel / use.repeats / (use.warps * ll_bytes_per_warp)));
}

}  // namespace

AdapterId Machine::adapter_near(Rank on_node_of, Rank gpu) const {
  const std::vector<AdapterId>& adapters = rails_[placement_->group_of(on_node_of)];
  return adapters[placement_->location_of(gpu).device * adapters.size() / platform_->node.gpus];
}

void Machine::add_staging(Rank from, Rank to, PathType path_type, Path& path) const {
  const auto add = [&](Rank rank, AdapterId adapter, bool is_inward) {
    const NodeId node = placement_->node_of(rank);
    const std::vector<AdapterId>& adapters = network_->fabric.node(node).adapters;
    const int number = static_cast<int>(std::ranges::find(adapters, adapter) - adapters.begin());
    const int socket = number * platform_->node.sockets / placement_->gpus()->adapters;
    path.hops.push_back({link_inside(node, node_graph_.staging_of(socket, is_inward)), subflows_});
  };
  const auto [source, target] = adapters_between(from, to, path_type);
  if (path_type != PathType::FromSwitches) add(from, source, false);
  if (path_type != PathType::ToSwitches) add(to, target, true);
}

void Machine::add_links_between_gpus(Rank from, Rank to, PathType path_type, Path& path) const {
  path.lone_rate = unlimited;
  if (use_fabric(from, to)) {
    if (!platform_->gpu.has_gpudirect) add_staging(from, to, path_type, path);
    if (path_type != PathType::Relayed || adapter_near(from, to) == adapter_of(from)) return;
    path.latency += platform_->gpu.peer_latency.simple;
  }
  std::vector<int> links =
      node_graph_.route_between_gpus(placement_->location_of(from).device, placement_->location_of(to).device);
  if (path_type == PathType::ToSwitches) links = {links.front()};
  if (path_type == PathType::FromSwitches) links = {links.back()};
  for (const int link : links) path.hops.push_back({link_inside(placement_->node_of(from), link), subflows_});
}

MessageCost Machine::cost_on_gpus(Bytes size, Rank from, Rank to, ChannelUse use) const {
  const GpuSpec& gpu = platform_->gpu;
  const bool is_inside = !use_fabric(from, to);
  const bool is_half_way = use.path_type == PathType::ToSwitches || use.path_type == PathType::FromSwitches;
  const Seconds hop = (is_inside ? gpu.peer_latency : gpu.network_latency).of(use.protocol);
  MessageCost cost{.latency = hop * (use.repeats * (is_half_way ? 0.5 : 1)),
                   .efficiency = payload_share[index(use.protocol)],
                   .eager = true,
                   .in_order = true,
                   .is_on_channel = true,
                   .path_type = is_inside && !is_half_way ? PathType::Direct : use.path_type};
  // A head's own share passes through the switch too, and so does the result of that share.
  if (use.multicast_heads > 0)
    cost.efficiency =
        multicast_efficiency * (use.multicast_heads > 1 ? (use.multicast_heads - 1.0) / (use.multicast_heads + 1) : 1);
  if (is_half_way && !is_inside) cost.efficiency *= share_left_by_faults(from, to, use.path_type);
  const Seconds work = channel_work(gpu, size, use) / speed_of(from);
  // The proxy thread posts a slice to the network once it is whole. Over NVLink, the copy is the transfer, and only
  // Simple waits for the whole slice.
  if (!use.is_streamed && !is_inside) cost.send_overhead = work;
  if (!use.is_streamed && is_inside && use.protocol == GpuProtocol::Simple)
    cost.send_overhead = std::max(Seconds(0), work - size / gpu.peer_rate());
  // A staged slice must be read from host memory once it has arrived there.
  if (!use.is_streamed && !is_inside && !gpu.has_gpudirect)
    cost.latency += size / (gpu.staging_rate() * cost.efficiency);
  cost.busy_after = work - cost.send_overhead;
  return cost;
}

}  // namespace collsim
