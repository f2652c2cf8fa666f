#include "platform/fabric/direct_networks.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace collsim {
namespace {

constexpr double most_direct_cables = 1 << 23;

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

void add_populated_switches(const FabricSpec& spec, double switches, int nodes, Fabric& fabric) {
  fabric.make_flat();
  if (switches * spec.split_at(0).up > 2 * most_direct_cables)
    throw InputError("the fabric would need more than {} cables", most_direct_cables);
  add_switches(fabric, "switch", static_cast<int>(switches));
  attach_nodes(fabric, spec, nodes);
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
  const auto member = [&](int group, int nth) { return fabric.switches()[group * size + nth % size]; };
  for (int first = 0; first < fabric.switch_count(); ++first) {
    for (int second = first % size + 1; second < size; ++second)
      fabric.connect(fabric.switches()[first], member(first / size, second), spec.link.port_rate());
  }
  const int between_groups = groups > 1 ? size * outward / (groups - 1) : 0;
  std::vector<int> used(groups);
  for (int first = 0; first < groups; ++first) {
    for (int second = first + 1; second < groups; ++second) {
      for (int nth = 0; nth < between_groups; ++nth)
        fabric.connect(member(first, used[first]++), member(second, used[second]++), spec.link.port_rate());
    }
  }
  network.summary = fmt::format("{} on {} links in a dragonfly of {} with {} each; {} between groups",
                                counted(nodes, "node"), spec.link.name(), counted(groups, "group"),
                                counted(size, "switch"), counted(between_groups, "cable"));
}

}  // namespace collsim
