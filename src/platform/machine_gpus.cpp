// The part of Machine that concerns messages between GPUs. docs/gpus.md gives the model.

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "platform/fabric/network.hpp"
#include "platform/machine.hpp"

namespace collsim {
namespace {

/// By protocol: the payload's share of the bytes that are sent.
constexpr std::array payload_share{1.0 / 2, 15.0 / 16, 1.0};
/// Under LL a thread moves 8 bytes, and then waits for the next flag.
constexpr double ll_bytes_per_warp = 32 * 8;
/// What NCCL's tuning model expects NVSwitch to keep of the links' rate when it reduces.
double multicast_efficiency(const GpuModel& gpu) {
  return gpu.compute_capability >= GpuModel::blackwell ? 0.74 : 5.0 / 6;
}

/// Under Simple, a channel waits for a fence after each slice, and after each of the small chunks of a send.
Seconds fences_of(const GpuSpec& gpu, Bytes size, ChannelUse use, bool is_inside) {
  if (!gpu.has_fences || use.half_channels == 0 || use.protocol != GpuProtocol::Simple) return {};
  if (use.pace != Pace::Send) return use.pace == Pace::Slice ? gpu.peer_latency.simple * use.repeats : Seconds(0);
  return gpu.peer_latency.simple *
         std::ceil(size.real() / (use.half_channels / 2.0) / chunk_of_sends(is_inside).real());
}

Seconds channel_work(const GpuSpec& gpu, Bytes size, ChannelUse use, bool is_inside) {
  if (use.half_channels == 0) return {};
  const double of_channel = size.real() / (use.half_channels / 2.0);
  const Seconds copying(of_channel / gpu.channel_rate(use.protocol).value());
  // Over NVLink the copy is the transfer, so a slice keeps its channel for at least that long.
  if (gpu.has_fences && use.protocol == GpuProtocol::Simple && use.pace == Pace::Slice && is_inside)
    return std::max(copying, size / gpu.peer_rate()) + fences_of(gpu, size, use, is_inside);
  // The threads that copy also poll for the flags of the next slice.
  if (gpu.has_fences && use.protocol == GpuProtocol::LL128 && is_inside)
    return copying + gpu.peer_latency.ll128 * use.repeats;
  if (use.protocol != GpuProtocol::LL) return copying + fences_of(gpu, size, use, is_inside);
  return copying +
         gpu.peer_latency.ll * (use.repeats * std::ceil(of_channel / use.repeats / (use.warps * ll_bytes_per_warp)));
}

}  // namespace

std::vector<AdapterId> Machine::adapters_of_gpus(int group, const std::vector<int>& distances) const {
  const std::size_t gpus = platform_->node.gpus;
  std::vector<AdapterId> nearest;
  for (const Rank rank : placement_->members(group)) {
    if (placement_->location_of(rank).device % gpus != 0) continue;
    const std::vector<AdapterId> usable = usable_adapters(placement_->node_of(rank), distances);
    for (std::size_t gpu = 0; gpu < gpus; ++gpu) nearest.push_back(usable[gpu * usable.size() / gpus]);
  }
  return nearest;
}

AdapterId Machine::adapter_near(Rank on_node_of, Rank gpu) const {
  const std::vector<AdapterId>& adapters = rails_[placement_->group_of(on_node_of)];
  return adapters[placement_->location_of(gpu).device % adapters.size()];
}

void Machine::add_staging(Rank from, Rank to, PathType path_type, Path& path) const {
  const auto add = [&](AdapterId adapter, bool is_inward) {
    const NodeId node = network_->fabric.node_of(adapter);
    const std::vector<AdapterId>& adapters = network_->fabric.node(node).adapters;
    const int number = static_cast<int>(index_of(adapters, adapter));
    const int socket = number * platform_->node.sockets / placement_->gpus()->adapters;
    path.hops.push_back({link_inside(node, node_graph_.staging_of(socket, is_inward)), subflows_});
  };
  const auto [source, target] = adapters_between(from, to, path_type);
  if (path_type != PathType::FromSwitches) add(source, false);
  if (path_type != PathType::ToSwitches) add(target, true);
}

void Machine::add_links_between_gpus(Rank from, Rank to, PathType path_type, Path& path) const {
  path.lone_rate = unlimited;
  NodeId far_host = placement_->node_of(to);
  if (use_fabric(from, to)) {
    if (!platform_->gpu.has_gpudirect) add_staging(from, to, path_type, path);
    if (path_type != PathType::Relayed || adapter_near(from, to) == adapter_of(from)) return;
    path.latency += platform_->gpu.peer_latency.simple;
    far_host = network_->fabric.node_of(adapter_near(from, to));
  }
  const auto gpu_of = [this](Rank rank) { return placement_->location_of(rank).device % platform_->node.gpus; };
  const std::vector<int> links = node_graph_.route_between_gpus(gpu_of(from), gpu_of(to));
  if (path_type != PathType::FromSwitches)
    path.hops.push_back({link_inside(placement_->node_of(from), links.front()), subflows_});
  if (path_type != PathType::ToSwitches && links.size() > 1)
    path.hops.push_back({link_inside(far_host, links.back()), subflows_});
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
    cost.efficiency = multicast_efficiency(gpu.model) *
                      (use.multicast_heads > 1 ? (use.multicast_heads - 1.0) / (use.multicast_heads + 1) : 1);
  if (is_half_way && !is_inside) cost.efficiency *= share_left_by_faults(from, to, use.path_type);
  const Seconds work = channel_work(gpu, size, use, is_inside) / speed_of(from);
  // The proxy thread posts a slice to the network once it is whole. Over NVLink, the copy is the transfer, and only
  // Simple waits for the whole slice.
  if (use.pace == Pace::Slice && !is_inside) cost.send_overhead = work;
  if (use.pace == Pace::Slice && is_inside && use.protocol == GpuProtocol::Simple)
    cost.send_overhead = std::max(Seconds(0), work - fences_of(gpu, size, use, is_inside) - size / gpu.peer_rate());
  // A staged slice must be read from host memory once it has arrived there.
  if (use.pace == Pace::Slice && !is_inside && !gpu.has_gpudirect)
    cost.latency += size / (gpu.staging_rate() * cost.efficiency);
  // A send arrives no sooner than its channels have moved it.
  if (use.pace == Pace::Send)
    cost.latency += std::max(Seconds(0), work - size / (is_inside ? gpu.peer_rate() : wire_rate_));
  // The proxy thread posts the messages of all channels one after the other.
  if (!is_inside) {
    const Seconds posting = gpu.post_overhead * (use.repeats * std::max(1, use.half_channels / 2));
    cost.header = Bytes(std::llround(std::max(0.0, wire_rate_.value() * posting.value() - cost.wire_bytes(size))));
  }
  cost.busy_after = work - cost.send_overhead;
  return cost;
}

}  // namespace collsim
