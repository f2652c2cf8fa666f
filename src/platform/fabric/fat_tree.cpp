#include <algorithm>
#include "core/text.hpp"
#include "platform/fabric/generators.hpp"

namespace collsim {
namespace {

/// A level of switches below the top. Switches with the same nodes beneath them form a group, with one member in each
/// plane; uplink j of plane p leads to plane p * up + j of the level above.
struct TreeLevel {
  int adapters_per_group = 0;
  int groups = 0;
  int planes = 0;
  int up = 0;

  /// The plane above that a message in that plane climbs to, on its way to a port of a leaf.
  [[nodiscard]] int plane_towards(int leaf_port, int plane) const { return plane * up + leaf_port / planes % up; }
};

/// Which of some numbers are in use, and the place of each among those.
class Selection {
 public:
  explicit Selection(std::vector<bool> is_used) : places_(is_used.size()) {
    for (int number = 0; number < std::ssize(is_used); ++number) {
      places_[number] = count();
      if (is_used[number]) numbers_.push_back(number);
    }
  }

  [[nodiscard]] const std::vector<int>& numbers() const { return numbers_; }
  [[nodiscard]] int count() const { return static_cast<int>(numbers_.size()); }
  [[nodiscard]] int place_of(int number) const { return places_[number]; }
  [[nodiscard]] bool is_all() const { return numbers_.size() == places_.size(); }

 private:
  std::vector<int> numbers_;
  std::vector<int> places_;
};

/// The part of a level that is built: for each of some groups, the uplinks to some planes of the level above.
struct BuiltLevel {
  TreeLevel plan;
  Selection built_groups;
  Selection planes_above;
  int first_uplink = 0;

  [[nodiscard]] CableId uplink(int leaf_port, int plane_above) const {
    return static_cast<CableId>(first_uplink +
                                built_groups.place_of(leaf_port / plan.adapters_per_group) * planes_above.count() +
                                planes_above.place_of(plane_above));
  }
};

/// Numbers the ports of the leaves, leaf after leaf. A plain tree fills them with the adapters in order. On rails, each
/// set of nodes has a leaf for their first adapters, one for their second, and so on.
struct LeafPorts {
  int rails = 1;
  int per_leaf = 1;

  [[nodiscard]] int of_adapter(int adapter) const {
    if (rails == 1) return adapter;
    const int node = adapter / rails;
    return (node / per_leaf * rails + adapter % rails) * per_leaf + node % per_leaf;
  }
  [[nodiscard]] int needed_by(int adapters) const { return of_adapter(adapters - 1) + 1; }
};

/// At each level a message climbs by the uplink that the next digit of its destination's number names, so that the
/// nodes of one leaf are reached over different cables. It comes down the mirror image of that path.
class DModK final : public Routing {
 public:
  DModK(std::vector<BuiltLevel> levels, std::vector<int> ports)
      : levels_(std::move(levels)), ports_(std::move(ports)) {}

  [[nodiscard]] Route route(AdapterId from, AdapterId to) const override {
    const int source = ports_[index(from)];
    const int target = ports_[index(to)];
    std::size_t climb = 0;
    while (climb < levels_.size() &&
           source / levels_[climb].plan.adapters_per_group != target / levels_[climb].plan.adapters_per_group) {
      ++climb;
    }
    Hops hops(2 * climb + 2);
    // Adapter n has cable n.
    hops.front().link = Fabric::forward(static_cast<CableId>(from));
    hops.back().link = Fabric::backward(static_cast<CableId>(to));
    int plane = 0;
    for (std::size_t height = 0; height < climb; ++height) {
      const BuiltLevel& level = levels_[height];
      plane = level.plan.plane_towards(target, plane);
      hops[1 + height].link = Fabric::forward(level.uplink(source, plane));
      hops[2 * climb - height].link = Fabric::backward(level.uplink(target, plane));
    }
    return {std::move(hops), static_cast<int>(2 * climb + 2)};
  }

 private:
  std::vector<BuiltLevel> levels_;
  /// The leaf port of each adapter.
  std::vector<int> ports_;
};

std::vector<TreeLevel> plan_levels(const FabricSpec& spec, int nodes) {
  std::vector<TreeLevel> levels;
  if (nodes <= spec.adapters_per_leaf()) return levels;
  std::int64_t cables = nodes;
  TreeLevel level{.adapters_per_group = 1, .planes = 1, .up = 1};
  do {
    const PortSplit ports = spec.split_at(levels.size());
    level.adapters_per_group *= levels.empty() ? spec.adapters_per_leaf() : ports.down;
    level.groups = divide_up(nodes, level.adapters_per_group);
    level.planes *= level.up;
    level.up = ports.up;
    cables += std::int64_t{level.groups} * level.planes * level.up;
    if (cables > most_generated_cables) {
      throw InputError("the fat-tree would need more than {} cables; raise fabric.radix or lower fabric.nodes",
                       most_generated_cables);
    }
    levels.push_back(level);
  } while (level.groups > spec.radix);
  return levels;
}

/// How many top switches share the uplinks of each plane of the highest level below them.
int spines_per_plane(const TreeLevel& level, int radix) {
  int spines = 1;
  while (level.up % spines != 0 || level.groups * (level.up / spines) > radix) ++spines;
  return spines;
}

/// How the uplinks of one level are wired to the switches above it.
struct Junction {
  /// How many groups of the level join, and over how many switches the uplinks of one switch are dealt.
  int merged = 0;
  int fan = 0;

  [[nodiscard]] int switches_above(const TreeLevel& level) const {
    return divide_up(level.groups, merged) * level.planes * fan;
  }
};

Junction junction_above(const FabricSpec& spec, const std::vector<TreeLevel>& levels, std::size_t height) {
  const TreeLevel& level = levels[height];
  if (height + 1 == levels.size()) return {.merged = level.groups, .fan = spines_per_plane(level, spec.radix)};
  return {.merged = spec.split_at(height + 1).down, .fan = level.up};
}

std::string describe_tree(const FabricSpec& spec, const std::vector<TreeLevel>& levels, int node_count) {
  const std::string nodes = counted(node_count, "node");
  if (levels.empty()) return fmt::format("{} on one switch, {} links", nodes, spec.link.name());
  int switches = levels.front().groups;
  for (std::size_t height = 0; height < levels.size(); ++height)
    switches += junction_above(spec, levels, height).switches_above(levels[height]);
  return fmt::format("{} in a {}-level {} {}fat-tree of {} {}-port switches; {} leaves, {} down : {} up{}", nodes,
                     levels.size() + 1, spec.link.name(),
                     spec.topology == Topology::RailOptimized ? "rail-optimized " : "", switches, spec.radix,
                     levels.front().groups, spec.split_at(0).down, levels.front().up, describe_split_ports(spec));
}

Selection groups_with(const std::vector<int>& ports, int ports_per_group) {
  std::vector<bool> is_used(std::ranges::max(ports) / ports_per_group + 1);
  for (const int port : ports) is_used[port / ports_per_group] = true;
  return Selection(std::move(is_used));
}

/// Of a part of a tree, those that routes to its ports climb to. A leaf keeps all its uplinks.
Selection planes_above(const std::vector<TreeLevel>& levels, std::size_t height, const std::vector<int>& ports,
                       bool is_part) {
  const int count = levels[height].planes * levels[height].up;
  if (!is_part || height == 0) return Selection(std::vector<bool>(count, true));
  std::vector<bool> is_used(count);
  for (const int port : ports) {
    int plane = 0;
    for (std::size_t below = 0; below <= height; ++below) plane = levels[below].plane_towards(port, plane);
    is_used[plane] = true;
  }
  return Selection(std::move(is_used));
}

/// The switches of one level, by their number in the whole tree.
class Switches {
 public:
  Switches(Fabric& fabric, const std::string& prefix, Selection built) : built_(std::move(built)) {
    for (const int number : built_.numbers()) devices_.push_back(fabric.add_switch(prefix + std::to_string(number)));
  }

  DeviceId operator[](int number) const { return devices_[built_.place_of(number)]; }

 private:
  Selection built_;
  std::vector<DeviceId> devices_;
};

/// Returns the switches above the level.
Switches connect_upward(const BuiltLevel& level, Junction junction, const Switches& below, const std::string& prefix,
                        Rate rate, Fabric& fabric) {
  const TreeLevel& plan = level.plan;
  const auto for_each_uplink = [&](const auto& visit) {
    for (const int group : level.built_groups.numbers()) {
      for (const int plane_above : level.planes_above.numbers()) {
        const int plane = plane_above / plan.up;
        visit(group * plan.planes + plane,
              (group / junction.merged * plan.planes + plane) * junction.fan + plane_above % plan.up % junction.fan);
      }
    }
  };
  std::vector<bool> is_reached(junction.switches_above(plan));
  for_each_uplink([&](int /*from*/, int to) { is_reached[to] = true; });
  Switches above(fabric, prefix, Selection(std::move(is_reached)));
  for_each_uplink([&](int from, int to) { fabric.connect(below[from], above[to], rate); });
  return above;
}

}  // namespace

void build_fat_tree(const FabricSpec& spec, int nodes, Network& network) {
  const int per_node = spec.adapters_per_node;
  const LeafPorts numbering{.rails = spec.topology == Topology::RailOptimized ? per_node : 1,
                            .per_leaf = spec.adapters_per_leaf()};
  const std::vector<TreeLevel> levels = plan_levels(spec, numbering.needed_by(nodes * per_node));
  const auto position_of = [&](int node) {
    return network.is_partial() ? static_cast<int>(network.positions[node]) : node;
  };
  std::vector<int> ports((network.is_partial() ? network.positions.size() : nodes) * per_node);
  for (int adapter = 0; adapter < std::ssize(ports); ++adapter)
    ports[adapter] = numbering.of_adapter(position_of(adapter / per_node) * per_node + adapter % per_node);

  Fabric& fabric = network.fabric;
  Switches below(fabric, "leaf", groups_with(ports, numbering.per_leaf));
  for (int adapter = 0; adapter < std::ssize(ports); ++adapter) {
    if (adapter % per_node == 0) fabric.add_node(fmt::format("node{}", position_of(adapter / per_node)));
    fabric.add_adapter(NodeId{adapter / per_node}, below[ports[adapter] / numbering.per_leaf], spec.link.rate());
  }

  std::vector<BuiltLevel> built;
  for (std::size_t height = 0; height < levels.size(); ++height) {
    Selection groups = groups_with(ports, levels[height].adapters_per_group);
    // No message climbs above a group that holds all that is built.
    if (groups.count() == 1) break;
    built.push_back({.plan = levels[height],
                     .built_groups = std::move(groups),
                     .planes_above = planes_above(levels, height, ports, network.is_partial()),
                     .first_uplink = fabric.cable_count()});
    network.lacks_uplinks = network.lacks_uplinks || !built.back().planes_above.is_all();
    below = connect_upward(built.back(), junction_above(spec, levels, height), below,
                           height + 1 == levels.size() ? "spine" : fmt::format("level{}-", height + 2),
                           spec.link.port_rate(), fabric);
  }
  if (!levels.empty()) network.parallel_paths = levels.back().planes * levels.back().up;
  network.summary = describe_tree(spec, levels, nodes);
  network.routing = std::make_unique<DModK>(std::move(built), std::move(ports));
}

}  // namespace collsim
