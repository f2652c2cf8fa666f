#include "platform/fabric/fat_tree.hpp"

#include "core/text.hpp"

namespace collsim {
namespace {

/// A level of switches below the top. Switches with the same nodes beneath them form a group, with one member in each
/// plane; uplink j of plane p leads to plane p * up + j of the level above.
struct TreeLevel {
  int adapters_per_group = 0;
  int groups = 0;
  int planes = 0;
  int up = 0;
  int first_uplink = 0;

  [[nodiscard]] CableId uplink(int group, int plane, int port) const {
    return static_cast<CableId>(first_uplink + (group * planes + plane) * up + port);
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
  DModK(std::vector<TreeLevel> levels, LeafPorts ports) : levels_(std::move(levels)), ports_(ports) {}

  [[nodiscard]] Route route(AdapterId from, AdapterId to) const override {
    const int source = ports_.of_adapter(static_cast<int>(from));
    const int target = ports_.of_adapter(static_cast<int>(to));
    std::size_t climb = 0;
    while (climb < levels_.size() &&
           source / levels_[climb].adapters_per_group != target / levels_[climb].adapters_per_group) {
      ++climb;
    }
    Hops hops(2 * climb + 2);
    // Adapter n has cable n.
    hops.front().link = Fabric::forward(static_cast<CableId>(from));
    hops.back().link = Fabric::backward(static_cast<CableId>(to));
    int plane = 0;
    for (std::size_t height = 0; height < climb; ++height) {
      const TreeLevel& level = levels_[height];
      const int port = target / level.planes % level.up;
      hops[1 + height].link = Fabric::forward(level.uplink(source / level.adapters_per_group, plane, port));
      hops[2 * climb - height].link = Fabric::backward(level.uplink(target / level.adapters_per_group, plane, port));
      plane = plane * level.up + port;
    }
    return {std::move(hops), static_cast<int>(2 * climb + 2)};
  }

 private:
  std::vector<TreeLevel> levels_;
  LeafPorts ports_;
};

constexpr std::int64_t max_tree_cables = 1 << 23;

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
    level.first_uplink = static_cast<int>(cables);
    cables += std::int64_t{level.groups} * level.planes * level.up;
    if (cables > max_tree_cables) {
      throw InputError("the fat-tree would need more than {} cables; raise fabric.radix or lower fabric.nodes",
                       max_tree_cables);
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

}  // namespace

void build_fat_tree(const FabricSpec& spec, int nodes, int nodes_built, Network& network) {
  const LeafPorts ports{.rails = spec.topology == Topology::RailOptimized ? spec.adapters_per_node : 1,
                        .per_leaf = spec.adapters_per_leaf()};
  const std::vector<TreeLevel> levels = plan_levels(spec, ports.needed_by(nodes * spec.adapters_per_node));
  const int adapters = ports.needed_by(nodes_built * spec.adapters_per_node);
  Fabric& fabric = network.fabric;
  std::vector<DeviceId> below = add_switches(fabric, "leaf", divide_up(adapters, spec.adapters_per_leaf()));
  attach_nodes(fabric, spec, nodes_built, [&](int adapter) { return ports.of_adapter(adapter); });
  std::vector<TreeLevel> built;
  // No message climbs above a level whose first group holds all that is built.
  for (std::size_t height = 0; height < levels.size() && adapters > levels[height].adapters_per_group; ++height) {
    TreeLevel& level = built.emplace_back(levels[height]);
    level.groups = divide_up(adapters, level.adapters_per_group);
    level.first_uplink = fabric.cable_count();
    const Junction junction = junction_above(spec, levels, height);
    const std::vector<DeviceId> above =
        add_switches(fabric, height + 1 == levels.size() ? "spine" : fmt::format("level{}-", height + 2),
                     junction.switches_above(level));
    for (int group = 0; group < level.groups; ++group) {
      for (int plane = 0; plane < level.planes; ++plane) {
        const int first_above = (group / junction.merged * level.planes + plane) * junction.fan;
        for (int port = 0; port < level.up; ++port)
          fabric.connect(below[group * level.planes + plane], above[first_above + port % junction.fan],
                         spec.link.port_rate());
      }
    }
    below = above;
  }
  if (!levels.empty()) network.parallel_paths = levels.back().planes * levels.back().up;
  network.summary = describe_tree(spec, levels, nodes);
  network.routing = std::make_unique<DModK>(built, ports);
}

}  // namespace collsim
