#include "analysis/topology/bisection.hpp"

#include <algorithm>
#include <boost/graph/push_relabel_max_flow.hpp>
#include <cmath>
#include <map>

namespace collsim {
namespace {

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

}  // namespace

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

}  // namespace collsim
