// Topologies in which every switch, or in a dragonfly+ every group of switches, can have nodes. As on a fat-tree's
// leaf, the oversubscription divides a switch's ports between those and other switches.

#include <algorithm>

#include "core/text.hpp"
#include "platform/fabric/generators.hpp"

namespace collsim {
namespace {

int switches_needed(const FabricSpec& spec, int nodes) {
  return divide_up(nodes * spec.adapters_per_node, spec.adapters_per_leaf());
}

double volume(const std::vector<int>& sides) {
  double product = 1;
  for (const int side : sides) product *= side;
  return product;
}

/// As near a cube as holds the switches, the longest side last, so that halving the nodes cuts across it.
std::vector<int> sides_for(const FabricSpec& spec, int switches) {
  const std::vector<int>* given = std::get_if<std::vector<int>>(&spec.dimensions);
  std::vector<int> sides = given != nullptr ? *given : std::vector<int>();
  if (!sides.empty()) return sides;
  if (spec.topology == Topology::Torus) sides.assign(std::get<int>(spec.dimensions), 1);
  while (volume(sides) < switches) {
    if (spec.topology == Topology::Hypercube) sides.push_back(1);
    ++*std::ranges::min_element(sides);
  }
  std::ranges::sort(sides);
  return sides;
}

[[noreturn]] void too_few_ports(const FabricSpec& spec, std::string_view what) {
  throw InputError(
      "{}, but a switch has only {} ports for other switches. Raise fabric.radix, or lower fabric.oversubscription",
      what, spec.split_at(0).up);
}

void require_few_cables(double cables) {
  if (cables > most_generated_cables)
    throw InputError("the fabric would need more than {} cables", most_generated_cables);
}

std::vector<DeviceId> add_switches(Fabric& fabric, const std::string& prefix, int count) {
  std::vector<DeviceId> added(count);
  for (int number = 0; number < count; ++number) added[number] = fabric.add_switch(prefix + std::to_string(number));
  return added;
}

/// Adds node0, node1, ..., whose adapters fill the down ports of the switches in order.
void attach_nodes(Fabric& fabric, const FabricSpec& spec, int nodes) {
  for (int number = 0; number < nodes; ++number) {
    const NodeId node = fabric.add_node(fmt::format("node{}", number));
    for (int nth = 0; nth < spec.adapters_per_node; ++nth)
      fabric.add_adapter(node, fabric.switches()[fabric.adapter_count() / spec.adapters_per_leaf()], spec.link.rate());
  }
}

void add_populated_switches(const FabricSpec& spec, double switches, int nodes, Fabric& fabric) {
  fabric.make_flat();
  require_few_cables(switches * spec.split_at(0).up / 2);
  add_switches(fabric, "switch", static_cast<int>(switches));
  attach_nodes(fabric, spec, nodes);
}

/// Lays that many cables between every two groups of `size` switches. The switches of a group take them in turn.
void join_groups(Fabric& fabric, const std::vector<DeviceId>& switches, int size, int cables, Rate rate) {
  const int groups = static_cast<int>(switches.size()) / size;
  std::vector<int> used(groups);
  const auto next_of = [&](int group) { return switches[group * size + used[group]++ % size]; };
  for (int first = 0; first < groups; ++first) {
    for (int second = first + 1; second < groups; ++second) {
      for (int nth = 0; nth < cables; ++nth) fabric.connect(next_of(first), next_of(second), rate);
    }
  }
}

/// A second oversubscription divides a spine's ports. Without one, a group has as many leaves as spines.
PortSplit spine_ports(const FabricSpec& spec, const Origins& origins) {
  if (spec.oversubscription.size() > 2)
    origins.fail("fabric.oversubscription",
                 "a dragonfly+ has two levels: give one for the leaves, and one for the spines");
  const bool is_given = spec.oversubscription.size() == 2;
  const int leaves = spec.group_size.value_or(is_given ? spec.split_at(1).down : spec.split_at(0).up);
  if (const int most = is_given ? spec.split_at(1).down : spec.radix; leaves > most)
    origins.fail("fabric.group_size", fmt::format("a spine has ports for only {} leaves", most));
  return {.down = leaves, .up = is_given ? spec.split_at(1).up : spec.radix - leaves};
}

}  // namespace

void build_torus(const FabricSpec& spec, const Origins& origins, int nodes, Network& network) {
  const std::vector<int> sides = sides_for(spec, switches_needed(spec, nodes));
  if (volume(sides) < switches_needed(spec, nodes)) {
    origins.fail("fabric.dimensions", fmt::format("{} switches are too few for {} nodes, which need {}", volume(sides),
                                                  nodes, switches_needed(spec, nodes)));
  }
  int neighbours = 0;
  std::vector<std::string> shape;
  for (const int side : sides) {
    neighbours += std::min(2, side - 1);
    shape.push_back(std::to_string(side));
  }
  if (neighbours > spec.split_at(0).up)
    too_few_ports(spec, fmt::format("each switch would have {} neighbours", neighbours));
  const int parallel = spec.split_at(0).up / std::max(1, neighbours);

  Fabric& fabric = network.fabric;
  add_populated_switches(spec, volume(sides), nodes, fabric);
  int stride = 1;
  for (const int side : sides) {
    for (int here = 0; here < fabric.switch_count(); ++here) {
      const bool wraps = here / stride % side == side - 1;
      if (wraps && side <= 2) continue;
      const int next = wraps ? here - (side - 1) * stride : here + stride;
      for (int nth = 0; nth < parallel; ++nth)
        fabric.connect(fabric.switches()[here], fabric.switches()[next], spec.link.port_rate());
    }
    stride *= side;
  }
  network.parallel_paths = parallel;
  network.summary =
      fmt::format("{} on {} links in a {} of {}; {} between neighbours", counted(nodes, "node"), spec.link.name(),
                  spec.topology == Topology::Torus ? join(shape, "x") + " torus"
                                                   : fmt::format("{}-dimensional hypercube", sides.size()),
                  counted(fabric.switch_count(), "switch"), counted(neighbours > 0 ? parallel : 0, "cable"));
}

void build_dragonfly(const FabricSpec& spec, int nodes, Network& network) {
  const int ports = spec.split_at(0).up;
  const int needed = switches_needed(spec, nodes);
  // A balanced dragonfly has twice as many ports inside the group as out of it.
  const int size = spec.group_size.value_or(std::min(needed, ports + 1 - std::max(1, (ports + 1) / 3)));
  const int groups = divide_up(needed, size);
  const int outward = ports - (size - 1);
  if (outward < 0 || groups - 1 > size * outward)
    too_few_ports(spec,
                  fmt::format("{} of {} cannot all be joined", counted(groups, "group"), counted(size, "switch")));

  Fabric& fabric = network.fabric;
  add_populated_switches(spec, static_cast<double>(groups) * size, nodes, fabric);
  for (int first = 0; first < fabric.switch_count(); ++first) {
    for (int second = first + 1; second % size != 0; ++second)
      fabric.connect(fabric.switches()[first], fabric.switches()[second], spec.link.port_rate());
  }
  const int between_groups = groups > 1 ? size * outward / (groups - 1) : 0;
  join_groups(fabric, fabric.switches(), size, between_groups, spec.link.port_rate());
  network.summary = fmt::format("{} on {} links in a dragonfly of {} with {} each; {} between groups",
                                counted(nodes, "node"), spec.link.name(), counted(groups, "group"),
                                counted(size, "switch"), counted(between_groups, "cable"));
}

void build_dragonfly_plus(const FabricSpec& spec, const Origins& origins, int nodes, Network& network) {
  const PortSplit spine = spine_ports(spec, origins);
  const int leaf_count = switches_needed(spec, nodes);
  const int groups = divide_up(leaf_count, spine.down);
  const int spines_per_group = spec.split_at(0).up;
  if (groups - 1 > spines_per_group * spine.up) {
    throw InputError(
        "{} cannot all be joined, since a group has only {} for the others. Raise fabric.radix, or lower fabric.nodes",
        counted(groups, "group"), counted(spines_per_group * spine.up, "port"));
  }
  require_few_cables(static_cast<double>(groups) * spines_per_group * spec.radix);

  Fabric& fabric = network.fabric;
  const std::vector<DeviceId> leaves = add_switches(fabric, "leaf", leaf_count);
  attach_nodes(fabric, spec, nodes);
  const std::vector<DeviceId> spines = add_switches(fabric, "spine", groups * spines_per_group);
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    for (int nth = 0; nth < spines_per_group; ++nth)
      fabric.connect(leaves[leaf], spines[leaf / spine.down * spines_per_group + nth], spec.link.port_rate());
  }
  // Where the ports allow it, every spine has the same number of cables to each other group.
  int between_groups = groups > 1 ? spines_per_group * spine.up / (groups - 1) : 0;
  if (between_groups > spines_per_group) between_groups -= between_groups % spines_per_group;
  join_groups(fabric, spines, spines_per_group, between_groups, spec.link.port_rate());
  network.parallel_paths = spines_per_group;
  network.summary =
      fmt::format("{} on {} links in a dragonfly+ of {}, each of up to {} leaves and {}{}; {} between groups",
                  counted(nodes, "node"), spec.link.name(), counted(groups, "group"), spine.down,
                  counted(spines_per_group, "spine"), describe_split_ports(spec), counted(between_groups, "cable"));
}

}  // namespace collsim
