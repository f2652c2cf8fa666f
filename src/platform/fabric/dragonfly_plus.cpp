#include "platform/fabric/dragonfly_plus.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace collsim {
namespace {

constexpr double most_dragonfly_plus_cables = 1 << 23;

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

void build_dragonfly_plus(const FabricSpec& spec, const Origins& origins, int nodes, Network& network) {
  const PortSplit spine = spine_ports(spec, origins);
  const int leaf_count = divide_up(nodes * spec.adapters_per_node, spec.adapters_per_leaf());
  const int groups = divide_up(leaf_count, spine.down);
  const int spines_per_group = spec.split_at(0).up;
  if (groups - 1 > spines_per_group * spine.up) {
    throw InputError(
        "{} cannot all be joined, since a group has only {} for the others. Raise fabric.radix, or lower fabric.nodes",
        counted(groups, "group"), counted(spines_per_group * spine.up, "port"));
  }
  if (static_cast<double>(groups) * spines_per_group * spec.radix > most_dragonfly_plus_cables)
    throw InputError("the fabric would need more than {} cables", most_dragonfly_plus_cables);

  Fabric& fabric = network.fabric;
  const std::vector<DeviceId> leaves = add_switches(fabric, "leaf", leaf_count);
  attach_nodes(fabric, spec, nodes);
  const std::vector<DeviceId> spines = add_switches(fabric, "spine", groups * spines_per_group);
  const auto spine_of = [&](int group, int nth) { return spines[group * spines_per_group + nth % spines_per_group]; };
  for (int leaf = 0; leaf < leaf_count; ++leaf) {
    for (int nth = 0; nth < spines_per_group; ++nth)
      fabric.connect(leaves[leaf], spine_of(leaf / spine.down, nth), spec.link.port_rate());
  }
  // Where the ports allow it, every spine has the same number of cables to each other group.
  int between_groups = groups > 1 ? spines_per_group * spine.up / (groups - 1) : 0;
  if (between_groups > spines_per_group) between_groups -= between_groups % spines_per_group;
  std::vector<int> used(groups);
  for (int first = 0; first < groups; ++first) {
    for (int second = first + 1; second < groups; ++second) {
      for (int nth = 0; nth < between_groups; ++nth)
        fabric.connect(spine_of(first, used[first]++), spine_of(second, used[second]++), spec.link.port_rate());
    }
  }
  network.parallel_paths = spines_per_group;
  network.summary =
      fmt::format("{} on {} links in a dragonfly+ of {}, each of up to {} leaves and {}{}; {} between groups",
                  counted(nodes, "node"), spec.link.name(), counted(groups, "group"), spine.down,
                  counted(spines_per_group, "spine"), describe_split_ports(spec), counted(between_groups, "cable"));
}

}  // namespace collsim
