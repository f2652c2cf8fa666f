// The part of Machine that says what one message costs, and which links it takes.

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "platform/fabric/network.hpp"
#include "platform/machine.hpp"
#include "platform/routing/load_adaptive.hpp"

namespace collsim {
namespace {

/// Leaves one hop for each link.
void merge_hops(Hops& hops) {
  std::ranges::sort(hops, {}, &Hop::link);
  Hops merged;
  for (const Hop hop : hops) {
    if (merged.empty() || merged.back().link != hop.link) merged.push_back({.link = hop.link, .subflows = 0});
    merged.back().subflows += hop.subflows;
  }
  hops = std::move(merged);
}

}  // namespace

/// Such a message starts once both sides have come, like a rendezvous, but needs no handshake and no matching.
MessageCost Machine::bypass_cost(Medium medium, Rank from, Rank to) const {
  if (medium == Medium::SharedMemory) return {.latency = platform_->intra_node.smallest.latency, .in_order = true};
  const SizeClass& costs = platform_->inter_node.smallest;
  const bool is_upward = medium == Medium::ToSwitches;
  const PathType path_type = is_upward ? PathType::ToSwitches : PathType::FromSwitches;
  return {.send_overhead = is_upward ? costs.send_overhead : Seconds(0),
          .latency = costs.latency / 2.0 + (is_upward ? Seconds(0) : costs.receive_overhead),
          .efficiency = share_left_by_faults(from, to, path_type),
          .in_order = true,
          .path_type = path_type};
}

/// SHARP puts one stream on each cable of its tree, so it shares none. A slow cable anywhere between the two still
/// holds that stream back.
double Machine::share_left_by_faults(Rank from, Rank to, PathType path_type) const {
  return network_->faults.empty() ? 1 : std::min(1.0, path(from, to).lone_rate / path(from, to, path_type).lone_rate);
}

MessageCost Machine::cost(Bytes size, Rank from, Rank to, Delivery delivery) const {
  if (is_on_gpus()) [[unlikely]]
    return cost_on_gpus(size, from, to, delivery.channel);
  const Locality between = locality(from, to);
  MessageCost cost;
  if (delivery.medium != Medium::Transport) [[unlikely]] {
    cost = bypass_cost(delivery.medium, from, to);
  } else if (between > Locality::Node) {
    const Protocols& protocols = transport_.inter_node;
    cost = platform_->inter_node.cost(size, protocols, delivery, wire_rate_);
    if (!platform_->copies_in_turn) cost.overlapped_copy = {};
    if (delivery.is_duplex) cost.efficiency *= platform_->node.duplex_efficiency;
    cost.header =
        std::max(cost.header, (delivery.peers_in_turn > 0 ? least_to_new_peer_ : least_on_wire_) - envelope - size);
    if (misses_connection(delivery)) cost.send_overhead = std::max(cost.send_overhead, turn_after_miss_);
    if (most_rails_ > 1 && !cost.eager && size >= protocols.split_from && rail_count(from, to) > 1)
      cost.path_type = PathType::Rails;
  } else {
    cost = platform_->intra_node.cost(size, transport_.intra_node, delivery);
  }
  if (delivery.medium == Medium::Transport) cost.latency += polling(to);
  cost.in_order = cost.in_order || platform_->in_order;
  if (between == Locality::Node) {
    // A core stalls while it reads from another socket.
    (cost.eager ? cost.receive_overhead : cost.latency) += platform_->node.socket_latency;
  }
  if (!speeds_.empty()) {
    cost.send_overhead = cost.send_overhead / speed_of(from);
    cost.receive_overhead = cost.receive_overhead / speed_of(to);
    cost.overlapped_copy = cost.overlapped_copy / speed_of(to);
  }
  cost.copies = delivery.weight.messages * class_size_;
  cost.busy_after = cost.send_overhead * (delivery.weight.messages - delivery.weight.earlier - 1);
  cost.send_overhead = cost.send_overhead * (delivery.weight.earlier + 1);

  cost.receive_overhead = cost.receive_overhead * delivery.weight.messages;
  cost.overlapped_copy = cost.overlapped_copy * delivery.weight.messages;
  // The flow engine keeps this in single precision, and both engines must order their events alike.
  cost.overlapped_copy = Seconds(static_cast<float>(cost.overlapped_copy.value()));
  return cost;
}

int Machine::rail_count(Rank from, Rank to) const {
  if (most_rails_ == 1) return 1;
  return static_cast<int>(std::min({std::ssize(rails_[placement_->group_of(from)]),
                                    std::ssize(rails_[placement_->group_of(to)]), std::ptrdiff_t{most_rails_}}));
}

/// A rank's first rail is its own adapter. Each rail carries a share that follows the rate of its slower end.
std::vector<Rail> Machine::rails(Rank from, Rank to) const {
  const auto rail_of = [this](Rank rank, int nth) {
    const std::vector<AdapterId>& all = rails_[placement_->group_of(rank)];
    return all[(index_of(all, adapter_of(rank)) + nth) % all.size()];
  };
  const auto rate_between = [&](int nth) { return std::min(rate_of(rail_of(from, nth)), rate_of(rail_of(to, nth))); };
  const int count = rail_count(from, to);
  if (count == 1) return {};
  Rate total;
  for (int nth = 0; nth < count; ++nth) total += rate_between(nth);
  std::vector<Rail> rails;
  Rate so_far;
  double dealt = 0;
  for (int nth = 0; nth < count; ++nth) {
    so_far += rate_between(nth);
    const double parts = std::round(rail_parts_ * (so_far / total)) - dealt;
    if (parts > 0) rails.push_back({.from = rail_of(from, nth), .to = rail_of(to, nth), .share = parts / rail_parts_});
    dealt += parts;
  }
  return rails;
}

std::pair<AdapterId, AdapterId> Machine::adapters_between(Rank from, Rank to, PathType path_type) const {
  if (path_type < PathType::SendersRail) [[likely]]
    return {adapter_of(from), adapter_of(to)};
  const Rank gpu = path_type == PathType::SendersRail ? from : to;
  return {adapter_near(from, gpu), adapter_near(to, gpu)};
}

std::unique_ptr<LoadAdaptiveRouter> Machine::make_router() const {
  if (!routes_by_load()) return nullptr;
  return std::make_unique<LoadAdaptiveRouter>(
      network_->fabric, [this](LinkId link) { return capacity(link) / wire_rate_; }, platform_->seed);
}

Route Machine::route(Rank from, Rank to, PathType path_type, LoadAdaptiveRouter* router) const {
  const auto between = [&](AdapterId source, AdapterId target) {
    return router != nullptr ? router->route(source, target) : network_->routing->route(source, target);
  };
  if (path_type != PathType::Rails) {
    const auto [source, target] = adapters_between(from, to, path_type);
    Route route = between(source, target);
    if (path_type == PathType::ToSwitches || path_type == PathType::FromSwitches)
      route.hops = {path_type == PathType::ToSwitches ? route.hops.front() : route.hops.back()};
    for (Hop& hop : route.hops) hop.subflows *= rail_parts_;
    return route;
  }
  Route all;
  for (const Rail& rail : rails(from, to)) {
    const Route route = between(rail.from, rail.to);
    const int parts = static_cast<int>(std::lround(rail.share * rail_parts_));
    all.cables = std::max(all.cables, route.cables);
    for (const Hop hop : route.hops) all.hops.push_back({.link = hop.link, .subflows = hop.subflows * parts});
  }
  merge_hops(all.hops);
  return all;
}

Path Machine::path(Rank from, Rank to, PathType path_type, LoadAdaptiveRouter* router) const {
  Path path;
  if (use_fabric(from, to)) {
    const FabricSpec& spec = platform_->fabric;
    Route taken = route(from, to, path_type, router);
    const double cables = taken.cables;
    path.latency = cables * spec.cable_latency + (cables - 1) * spec.switch_latency;
    path.latency += (cables - 2) * crowding_ * platform_->placement.neighbour_delay;
    if (path_type == PathType::ToSwitches || path_type == PathType::FromSwitches)
      path.latency = (path.latency + cables * spec.sharp.latency) / 2.0;
    path.lone_rate = unlimited;
    path.hops = std::move(taken.hops);
  } else if (!is_on_gpus()) {
    path.lone_rate = copy_rate(from);
    for (const int link : node_graph_.route_between_sockets(socket_of(from), socket_of(to)))
      path.hops.push_back({link_inside(placement_->node_of(from), link), subflows_});
  }
  if (is_on_gpus()) add_links_between_gpus(from, to, path_type, path);
  for (const Hop hop : path.hops)
    path.lone_rate = std::min(path.lone_rate, capacity(hop.link) * (static_cast<double>(subflows_) / hop.subflows));
  return path;
}

}  // namespace collsim
