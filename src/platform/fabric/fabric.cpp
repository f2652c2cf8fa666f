#include "platform/fabric/fabric.hpp"
#include "core/lists.hpp"

#include <fmt/core.h>

#include <boost/graph/breadth_first_search.hpp>
#include <map>

namespace collsim {

NodeId Fabric::add_node(std::string name) {
  nodes_.push_back({std::move(name)});
  return NodeId{node_count() - 1};
}

DeviceId Fabric::add_switch(std::string name) {
  return switches_.emplace_back(static_cast<DeviceId>(boost::add_vertex({std::move(name), true}, graph_)));
}

AdapterId Fabric::add_adapter(NodeId node, DeviceId to_switch, Rate rate) {
  const DeviceId adapter = static_cast<DeviceId>(boost::add_vertex({nodes_[index(node)].name, false, node}, graph_));
  adapter_cables_.push_back(connect(adapter, to_switch, rate));
  return nodes_[index(node)].adapters.emplace_back(AdapterId{adapter_count() - 1});
}

void Fabric::cut(CableId id) {
  cables_[index(id)].is_dead = true;
  const auto [first, last] = boost::out_edges(index(cable(id).first), graph_);
  const auto edge =
      std::find_if(first, last, [&](Graph::edge_descriptor candidate) { return graph_[candidate] == id; });
  if (edge != last) boost::remove_edge(*edge, graph_);
}

std::vector<std::string> Fabric::cable_names() const {
  std::vector<std::string> names;
  std::map<std::pair<std::string_view, std::string_view>, int> seen;
  for (const Cable& each : cables_) {
    const std::string_view first = device(each.first).name;
    const std::string_view second = device(each.second).name;
    const int nth = ++seen[std::minmax(first, second)];
    names.push_back(nth == 1 ? fmt::format("{}~{}", first, second) : fmt::format("{}~{}~{}", first, second, nth));
  }
  return names;
}

std::vector<LinkId> Fabric::links_to_switches(DeviceId from) const {
  std::vector<LinkId> links;
  for (const Graph::edge_descriptor edge : boost::make_iterator_range(boost::out_edges(index(from), graph_))) {
    if (joins_switches(graph_[edge])) links.push_back(leaving(from, graph_[edge]));
  }
  return links;
}

std::vector<int> Fabric::distances_from(const std::vector<DeviceId>& sources) const {
  std::vector<int> distances(device_count(), -1);
  std::vector<std::size_t> vertices;
  for (const DeviceId source : sources) distances[vertices.emplace_back(index(source))] = 0;
  std::vector<boost::default_color_type> colours(distances.size());
  boost::queue<std::size_t> queue;
  boost::breadth_first_search(graph_, vertices.begin(), vertices.end(), queue,
                              boost::make_bfs_visitor(boost::record_distances(distances.data(), boost::on_tree_edge())),
                              colours.data());
  return distances;
}

std::vector<int> Fabric::levels() const {
  std::vector<int> levels = distances_from_adapters();
  for (int& level : levels) level = is_flat_ ? std::min(level, 1) : level;
  return levels;
}

std::vector<int> Fabric::distances_from_adapters() const {
  return distances_from(mapped(adapter_cables_, [&](const CableId id) { return cable(id).first; }));
}

CableId Fabric::connect(DeviceId first, DeviceId second, Rate rate) {
  const CableId id = static_cast<CableId>(cables_.size());
  cables_.push_back({first, second, rate});
  boost::add_edge(index(first), index(second), id, graph_);
  return id;
}

}  // namespace collsim
