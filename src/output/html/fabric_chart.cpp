#include <algorithm>
#include <cmath>
#include <numbers>

#include "analysis/load_bound.hpp"
#include "core/text.hpp"
#include "output/html/charts.hpp"
#include "platform/fabric/network.hpp"

namespace collsim::report {
namespace {

constexpr std::size_t most_cables_drawn = 3000;
constexpr std::size_t most_switches_drawn = 2000;
constexpr int most_tiles = 1000;
constexpr double lowest_switch = 0.17;

struct Place {
  double x = 0;
  double y = 0;
};

double rounded(double value) { return std::round(value * 1e4) / 1e4; }

/// A tree has a row for each level, with each leaf above its nodes. Other fabrics have their switches on a ring.
std::vector<Place> place_switches(const Network& network, Json& labels) {
  const Fabric& fabric = network.fabric;
  std::vector<Place> places(fabric.device_count());
  const std::vector<int> levels = fabric.levels();
  const int top = std::ranges::max(levels);
  const bool is_ring = top == 1 && fabric.switch_count() > 1;
  std::map<int, std::vector<DeviceId>> rows;
  for (const DeviceId device : fabric.switches()) rows[std::max(1, levels[index(device)])].push_back(device);
  for (const auto& [level, row] : rows) {
    const double height = std::lerp(lowest_switch, 0.98, (level - 1.0) / std::max(1, top - 1));
    if (!is_ring)
      labels.push_back({height, level == 1 ? "leaves" : level == top ? "spines" : fmt::format("level {}", level)});
    for (std::size_t nth = 0; nth < row.size(); ++nth) {
      const double along = (static_cast<double>(nth) + 0.5) / static_cast<double>(row.size());
      const double angle = 2 * std::numbers::pi * along;
      places[index(row[nth])] =
          is_ring ? Place{0.5 + 0.45 * std::sin(angle), 0.57 + 0.41 * std::cos(angle)} : Place{along, height};
    }
  }
  return places;
}

/// Parallel cables and both directions are drawn as the busiest of them.
Json cables_of(const Fabric& fabric, const std::vector<Place>& places, const std::vector<double>& loads,
               std::string& caption) {
  std::map<std::pair<DeviceId, DeviceId>, double> pairs;
  for (const DeviceId from : fabric.switches()) {
    for (const LinkId link : fabric.links_to_switches(from)) {
      double& load = pairs[std::minmax({from, fabric.end_of(link)})];
      load = std::max(load, loads[index(link)]);
    }
  }
  std::vector<std::pair<std::pair<DeviceId, DeviceId>, double>> busiest(pairs.begin(), pairs.end());
  std::ranges::stable_sort(busiest, std::greater<>(), [](const auto& pair) { return pair.second; });
  if (busiest.size() > most_cables_drawn) {
    caption += fmt::format(" Only the {} busiest of {} connections are drawn.", most_cables_drawn, busiest.size());
    busiest.resize(most_cables_drawn);
  }
  Json cables = Json::array();
  for (const auto& [ends, load] : busiest) {
    const Place first = places[index(ends.first)];
    const Place second = places[index(ends.second)];
    cables.push_back({rounded(first.x), rounded(first.y), rounded(second.x), rounded(second.y), rounded(load),
                      fabric.device(ends.first).name + " and " + fabric.device(ends.second).name});
  }
  return cables;
}

/// A strip for the adapters and one for the memories, in the order of the nodes' switches.
Json tiles_of(const Machine& machine, const std::vector<double>& loads, Json& labels) {
  const Fabric& fabric = machine.network().fabric;
  std::vector<NodeId> nodes;
  nodes.reserve(fabric.node_count());
  for (int node = 0; node < fabric.node_count(); ++node) nodes.push_back(NodeId{node});
  std::ranges::stable_sort(nodes, {},
                           [&](NodeId node) { return fabric.switch_of(fabric.node(node).adapters.front()); });
  const int each = divide_up(fabric.node_count(), most_tiles);
  const double width = 1.0 / divide_up(fabric.node_count(), each);
  constexpr double adapter_row = 0.09;
  constexpr double memory_row = 0.03;
  labels.push_back({adapter_row, "adapters"});
  labels.push_back({memory_row, machine.name_of_node_links()});
  Json tiles = Json::array();
  for (int first = 0, tile = 0; first < fabric.node_count(); first += each, ++tile) {
    double adapters = 0;
    double memory = 0;
    for (const NodeId node : std::span(nodes).subspan(first, std::min(each, fabric.node_count() - first))) {
      for (int link = 0; link < std::ssize(machine.node_graph().links()); ++link)
        memory = std::max(memory, loads[index(machine.link_inside(node, link))]);
      for (const AdapterId adapter : fabric.node(node).adapters) {
        const CableId cable = fabric.cable_of(adapter);
        adapters = std::max({adapters, loads[index(Fabric::forward(cable))], loads[index(Fabric::backward(cable))]});
      }
    }
    const std::string name =
        fabric.node(nodes[first]).name + (each > 1 ? fmt::format(" or one of the next {}", each - 1) : "");
    const double drawn_width = width > 0.005 ? 0.9 * width : 1.3 * width;
    tiles.push_back({rounded((tile + 0.5) * width), adapter_row, drawn_width, rounded(adapters), "adapter of " + name});
    tiles.push_back({rounded((tile + 0.5) * width), memory_row, drawn_width, rounded(memory),
                     (machine.is_on_gpus() ? "GPUs of " : "memory of ") + name});
  }
  return tiles;
}

}  // namespace

Json fabric_chart(const Machine& machine, const std::vector<double>& loads) {
  const Fabric& fabric = machine.network().fabric;
  Json labels = Json::array();
  const std::vector<Place> places = place_switches(machine.network(), labels);
  const bool is_ring = labels.empty();
  std::string caption = "A line shows the busier direction of the busiest cable between two switches.";
  Json switches = Json::array();
  for (const DeviceId device : a_few(fabric.switches(), most_switches_drawn))
    switches.push_back(
        {rounded(places[index(device)].x), rounded(places[index(device)].y), fabric.device(device).name});
  const Json cables = cables_of(fabric, places, loads, caption);
  const Json tiles = tiles_of(machine, loads, labels);
  return {{"kind", "fabric"},   {"title", "The fabric, coloured by load"},
          {"is_ring", is_ring}, {"switches", switches},
          {"cables", cables},   {"tiles", tiles},
          {"labels", labels},   {"caption", caption}};
}

}  // namespace collsim::report
