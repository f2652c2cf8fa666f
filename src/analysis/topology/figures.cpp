#include "analysis/topology/figures.hpp"

#include <algorithm>
#include <bit>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/push_relabel_max_flow.hpp>
#include <cmath>
#include <map>

#include "core/random.hpp"
#include "platform/routing/load_adaptive.hpp"

namespace collsim {
namespace {

/// The first adapter of each node in the part of the fabric that has the most adapters.
std::vector<AdapterId> connected_adapters(const Fabric& fabric) {
  std::vector<int> part(fabric.device_count());
  std::vector<int> sizes(boost::connected_components(fabric.graph(), part.data()));
  const auto part_of = [&](AdapterId adapter) { return part[index(fabric.cable(fabric.cable_of(adapter)).first)]; };
  for (int adapter = 0; adapter < fabric.adapter_count(); ++adapter) ++sizes[part_of(AdapterId{adapter})];
  const std::ptrdiff_t largest = std::ranges::max_element(sizes) - sizes.begin();
  std::vector<AdapterId> adapters;
  for (int node = 0; node < fabric.node_count(); ++node) {
    const std::vector<AdapterId>& own = fabric.node(NodeId{node}).adapters;
    if (const auto found = std::ranges::find(own, largest, part_of); found != own.end()) adapters.push_back(*found);
  }
  return adapters;
}

/// A search from each switch with nodes; on a fabric too large for that, from an even sample of them.
int diameter_of(const Fabric& fabric, const std::vector<AdapterId>& adapters) {
  constexpr std::size_t most_cables_searched = 100'000'000;
  std::vector<DeviceId> starts;
  for (const AdapterId adapter : adapters) {
    if (starts.empty() || starts.back() != fabric.switch_of(adapter)) starts.push_back(fabric.switch_of(adapter));
  }
  int diameter = 0;
  const std::size_t step = 1 + starts.size() * fabric.cable_count() / most_cables_searched;
  for (std::size_t nth = 0; nth < starts.size() && adapters.size() > 1; nth += step) {
    const std::vector<int> distances = fabric.distances_from({starts[nth]});
    for (const DeviceId end : starts) diameter = std::max(diameter, distances[index(end)] + 2);
  }
  return diameter;
}

using ArcId = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>::edge_descriptor;

/// In whole bytes a second, so that the algorithm's comparisons are exact.
struct Arc {
  std::int64_t capacity = 0;
  std::int64_t residual = 0;
  ArcId reverse;
};

using FlowGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc>;

/// From the nodes of the first half of the adapters to those of the rest.
Rate flow_between_halves(const Fabric& fabric, const std::vector<AdapterId>& adapters) {
  const std::size_t source = fabric.device_count();
  const std::size_t sink = source + 1;
  std::map<std::pair<std::size_t, std::size_t>, Rate> joined;
  for (const DeviceId from : fabric.switches()) {
    for (const LinkId link : fabric.links_to_switches(from))
      joined[{index(from), index(fabric.end_of(link))}] += fabric.cable(Fabric::cable_of(link)).rate;
  }
  for (std::size_t nth = 0; nth < adapters.size(); ++nth) {
    const NodeId node = fabric.device(fabric.cable(fabric.cable_of(adapters[nth])).first).node;
    for (const AdapterId adapter : fabric.node(node).adapters) {
      const Cable& cable = fabric.cable(fabric.cable_of(adapter));
      if (!cable.is_dead)
        joined[nth < adapters.size() / 2 ? std::pair(source, index(cable.second))
                                         : std::pair(index(cable.second), sink)] += cable.rate;
    }
  }
  // Scaled down where the sum of all rates would not fit.
  Rate total;
  for (const auto& [ends, rate] : joined) total += rate;
  const double unit = std::max(1.0, total.value() / 1e18);
  FlowGraph graph(sink + 1);
  for (const auto& [ends, rate] : joined) {
    const ArcId there = boost::add_edge(ends.first, ends.second, Arc{std::llround(rate.value() / unit)}, graph).first;
    graph[there].reverse = boost::add_edge(ends.second, ends.first, Arc{.reverse = there}, graph).first;
  }
  const std::int64_t flow = boost::push_relabel_max_flow(
      graph, source, sink, boost::get(&Arc::capacity, graph), boost::get(&Arc::residual, graph),
      boost::get(&Arc::reverse, graph), boost::get(boost::vertex_index, graph));
  return Rate(static_cast<double>(flow) * unit);
}

/// The maximum flow, one way and at the cables' data rates, from half of these adapters' nodes to the other half. The
/// worst of all halves is NP-hard to find, so this tries those that are the worst on regular fabrics: the nodes in
/// order, the switches by distance from the first, and runs of nodes that follow a torus's dimensions.
Rate bisection_of(const Fabric& fabric, const std::vector<AdapterId>& adapters) {
  constexpr std::size_t most_cables_tried = 2'000'000;
  const Rate in_order = flow_between_halves(fabric, adapters);
  const std::vector<int> distances = fabric.distances_from({fabric.switch_of(adapters.front())});
  std::vector<AdapterId> order = adapters;
  std::ranges::stable_sort(order, {}, [&](AdapterId adapter) { return distances[index(fabric.switch_of(adapter))]; });
  Rate least = std::min(in_order, flow_between_halves(fabric, order));

  std::size_t tried = 0;
  const std::size_t switches = fabric.switch_count();
  for (std::size_t period = 2; period < switches && tried < most_cables_tried; ++period) {
    if (switches % period != 0) continue;
    order = adapters;
    std::ranges::stable_sort(order, {}, [&](AdapterId adapter) { return index(fabric.switch_of(adapter)) % period; });
    least = std::min(least, flow_between_halves(fabric, order));
    tried += fabric.cable_count();
  }
  return least;
}

/// Under load-adaptive routing, chooses the routes of flows that start together.
class PatternRouter {
 public:
  PatternRouter(const Network& network, std::uint64_t seed) : routing_(*network.routing) {
    if (network.rule != RoutingRule::LoadAdaptive) return;
    const Fabric& fabric = network.fabric;
    const Rate adapter = fabric.cable(fabric.cable_of(AdapterId{0})).rate;
    router_.emplace(fabric, [&](LinkId link) { return fabric.cable(Fabric::cable_of(link)).rate / adapter; }, seed);
  }

  /// Of each adapter to the one at `peer_of` its position, for the first `count`.
  template <typename PeerOf>
  std::vector<Route> routes(const std::vector<AdapterId>& adapters, std::size_t count, PeerOf peer_of) {
    std::vector<Route> all;
    all.reserve(count);
    for (std::size_t nth = 0; nth < count; ++nth) all.push_back(routing_.route(adapters[nth], adapters[peer_of(nth)]));
    if (!router_) return all;
    LoadAdaptiveRouter& router = *router_;
    const auto load = [&](const Route& route, float flows) {
      for (const Hop hop : route.hops)
        router.add_load(hop.link, flows * static_cast<float>(hop.subflows) / LoadAdaptiveRouter::subflows);
    };
    std::vector<std::size_t> displaced;
    for (std::size_t nth = 0; nth < count; ++nth) {
      const bool fits = std::ranges::all_of(all[nth].hops, [&](Hop hop) { return router.has_room(hop.link, 1); });
      fits ? load(all[nth], 1) : displaced.push_back(nth);
    }
    for (const std::size_t nth : displaced) load(all[nth] = router.route(adapters[nth], adapters[peer_of(nth)]), 1);
    for (const Route& route : all) load(route, -1);
    return all;
  }

 private:
  const Routing& routing_;
  std::optional<LoadAdaptiveRouter> router_;
};

/// Adds up flows on links, in subflows.
class LinkLoads {
 public:
  LinkLoads(const Network& network, const std::vector<Route>& routes)
      : routing_(*network.routing), subflows_(2 * index(network.fabric.cable_count())) {
    for (const Route& route : routes) {
      for (const Hop hop : route.hops) subflows_[index(hop.link)] += hop.subflows;
    }
  }

  [[nodiscard]] double of(LinkId link) const {
    return static_cast<double>(subflows_[index(link)]) / routing_.subflows();
  }
  [[nodiscard]] double highest() const {
    return static_cast<double>(std::ranges::max(subflows_)) / routing_.subflows();
  }
  void add(const LinkLoads& others) {
    std::ranges::transform(subflows_, others.subflows_, subflows_.begin(), std::plus<>());
  }

 private:
  const Routing& routing_;
  std::vector<std::int64_t> subflows_;
};

double effective_bisection(const Network& network, const std::vector<AdapterId>& adapters, int links_per_port,
                           std::uint64_t seed) {
  PatternRouter router(network, seed);
  const std::size_t pairings = std::clamp<std::size_t>(600'000 / adapters.size(), 1, 300);
  const std::size_t paired = adapters.size() / 2 * 2;
  double shares = 0;
  for (std::size_t pairing = 0; pairing < pairings; ++pairing) {
    const std::vector<AdapterId> order = shuffled(adapters, mix(seed_for(seed, Purpose::Pairings), pairing));
    const std::vector<Route> routes = router.routes(order, paired, [](std::size_t nth) { return nth ^ 1; });
    const LinkLoads loads(network, routes);
    for (const Route& route : routes) {
      double highest = 1;
      for (const Hop hop : route.hops) highest = std::max(highest, loads.of(hop.link) / links_per_port);
      shares += 1 / highest;
    }
  }
  return shares / static_cast<double>(pairings * paired);
}

PatternLoads pattern_loads(const Network& network, const std::vector<AdapterId>& adapters, std::uint64_t seed) {
  PatternLoads result;
  PatternRouter router(network, seed);
  LinkLoads all_to_all(network, {});
  for (std::size_t shift = 1; shift < adapters.size(); ++shift) {
    const LinkLoads loads(network, router.routes(adapters, adapters.size(),
                                                 [&](std::size_t nth) { return (nth + shift) % adapters.size(); }));
    result.worst_shift = std::max(result.worst_shift, loads.highest());
    result.colliding_shifts += loads.highest() > 1 ? 1 : 0;
    all_to_all.add(loads);
  }
  const std::size_t cube = std::bit_floor(adapters.size());
  for (std::size_t bit = 1; bit < cube; bit *= 2) {
    const LinkLoads loads(network, router.routes(adapters, cube, [bit](std::size_t nth) { return nth ^ bit; }));
    result.worst_xor = std::max(result.worst_xor, loads.highest());
  }
  std::vector<double> between_switches;
  for (const DeviceId from : network.fabric.switches()) {
    for (const LinkId link : network.fabric.links_to_switches(from)) between_switches.push_back(all_to_all.of(link));
  }
  if (!between_switches.empty()) {
    result.least_all_to_all = std::ranges::min(between_switches);
    result.most_all_to_all = std::ranges::max(between_switches);
  }
  return result;
}

}  // namespace

FabricFigures figures_of(const Network& network, std::uint64_t seed, int links_per_port) {
  const Fabric& fabric = network.fabric;
  const std::vector<AdapterId> adapters = connected_adapters(fabric);
  FabricFigures figures{.levels = std::ranges::max(fabric.levels()),
                        .connected_nodes = static_cast<int>(adapters.size())};
  if (adapters.size() < 2) return figures;
  figures.diameter = diameter_of(fabric, adapters);
  figures.bisection = bisection_of(fabric, adapters);
  figures.effective_bisection = effective_bisection(network, adapters, links_per_port, seed);
  if (adapters.size() <= most_nodes_for_patterns) figures.loads = pattern_loads(network, adapters, seed);
  return figures;
}

}  // namespace collsim
