#include "platform/fabric/network.hpp"

#include <span>
#include "core/text.hpp"
#include "platform/fabric/faults.hpp"
#include "platform/fabric/generators.hpp"
#include "platform/routing/load_adaptive.hpp"

namespace collsim {
namespace {

/// A cluster up to this size is built whole, so that reports can show it.
constexpr int most_nodes_built_unused = 8192;

/// Returns the static routing that suits the topology. If that is d-mod-k or tables, it is already in the network.
RoutingRule generate(const FabricSpec& spec, const Origins& origins, int nodes, Network& network) {
  switch (spec.topology) {
    case Topology::Dragonfly: build_dragonfly(spec, nodes, network); return RoutingRule::MinHop;
    case Topology::DragonflyPlus: build_dragonfly_plus(spec, origins, nodes, network); return RoutingRule::MinHop;
    case Topology::Torus:
    case Topology::Hypercube: build_torus(spec, origins, nodes, network); return RoutingRule::DimensionOrder;
    case Topology::Imported:
      build_listed_fabric(spec, network);
      return network.routing ? RoutingRule::Tables : RoutingRule::MinHop;
    case Topology::SingleSwitch: {
      // It is a tree whose one leaf holds every node.
      FabricSpec tree = spec;
      tree.oversubscription = {PortSplit{.down = nodes * spec.adapters_per_node, .up = 0}};
      build_fat_tree(tree, nodes, network);
      break;
    }
    case Topology::FatTree:
    case Topology::RailOptimized: build_fat_tree(spec, nodes, network); break;
  }
  return RoutingRule::DModK;
}

/// A fabric that is only as large as its job may lack some nodes of a class.
void apply_classes(const std::vector<NodeClass>& classes, Fabric& fabric) {
  for (const NodeClass& other : classes) {
    for (const NodeId node : other.nodes) {
      if (node >= NodeId{fabric.node_count()}) break;
      fabric.slow_down(node, other.speed);
      const std::span<const AdapterId> adapters = fabric.node(node).adapters;
      for (const AdapterId adapter : adapters.subspan(other.adapters.value_or(std::ssize(adapters))))
        fabric.leave_out(adapter);
    }
  }
}

}  // namespace

NodeId Network::node_at(NodeId position) const {
  return is_partial() ? static_cast<NodeId>(std::ranges::lower_bound(positions, position) - positions.begin())
                      : position;
}

/// Faults, classes of nodes, other jobs and routing tables all concern the whole fabric.
bool can_build_part(const Platform& platform, int nodes) {
  const RoutingRule rule = platform.fabric.routing;
  const std::vector<FaultyParts> faults = platform.faults.all();
  return nodes > most_nodes_built_unused && platform.fabric.is_fat_tree() &&
         (rule == RoutingRule::Auto || rule == RoutingRule::DModK) && !platform.fabric.routes_by_hash() &&
         platform.placement.background_load == 0 && platform.node.classes.empty() &&
         std::ranges::count(faults, FaultyParts(0)) == std::ssize(faults);
}

std::shared_ptr<const Network> build_network(const Platform& platform, int nodes, std::vector<NodeId> positions) {
  const FabricSpec& spec = platform.fabric;
  const std::shared_ptr<Network> network = std::make_shared<Network>();
  if (std::int64_t{nodes} * spec.adapters_per_node > max_nodes)
    throw InputError("{} nodes have more than the limit of {} adapters", nodes, max_nodes);
  network->nodes = nodes;
  if (std::ssize(positions) < nodes) network->positions = std::move(positions);
  const RoutingRule usual = generate(spec, platform.origins, nodes, *network);
  Fabric& fabric = network->fabric;
  apply_classes(platform.node.classes, fabric);
  const std::size_t working_cables = boost::num_edges(fabric.graph());
  network->faults = apply_faults(platform.faults, platform.origins, platform.seed, fabric);

  const bool follows_load = spec.routes_by_load();
  const RoutingRule rule = spec.routes_by_hash()                               ? RoutingRule::Ecmp
                           : follows_load || spec.routing == RoutingRule::Auto ? usual
                                                                               : spec.routing;
  network->rule = follows_load ? RoutingRule::LoadAdaptive : rule;
  if (rule == RoutingRule::Ecmp) {
    // Each of NCCL's routes has two channels, and each of those its own connection.
    network->routing = hashed_routing(fabric, platform.seed, spec.queue_pairs * (platform.has_gpus() ? 2 : 1));
  } else if (rule != RoutingRule::DModK && rule != RoutingRule::Tables) {
    network->routing = shortest_path_routing(fabric, rule, platform.seed, network->parallel_paths);
  } else if (rule != usual) {
    platform.origins.fail("fabric.routing", rule == RoutingRule::DModK
                                                ? "d-mod-k is for generated fat-trees; use min-hop"
                                                : "this fabric has no forwarding tables; import it with --tables");
  } else if (boost::num_edges(fabric.graph()) < working_cables) {
    network->routing = around_dead_cables(fabric, std::move(network->routing));
  }
  if (follows_load) network->routing = idle_routes_of(std::move(network->routing));
  if (spec.adapters_per_node > 1) network->summary += fmt::format("; {} adapters per node", spec.adapters_per_node);
  if (const std::ptrdiff_t classes = std::ssize(platform.node.classes); classes > 0)
    network->summary += fmt::format("; {} kinds of nodes", classes + 1);
  if (network->rule != RoutingRule::DModK) network->summary += fmt::format("; routed by {}", to_string(network->rule));
  if (!network->faults.empty())
    network->summary += "; " + (network->faults.size() <= 3 ? join(network->faults, ", ")
                                                            : counted(std::ssize(network->faults), "fault"));
  return network;
}

std::string describe_split_ports(const FabricSpec& spec) {
  if (spec.link.per_port() == 1) return "";
  return fmt::format(", with the down ports split for {} adapters", spec.adapters_per_leaf());
}

}  // namespace collsim
