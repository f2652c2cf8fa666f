#include "platform/machine.hpp"

#include "core/text.hpp"
#include "platform/network.hpp"

namespace collsim {
namespace {

/// Stands in for an unlimited memory bandwidth, since sharing needs a number.
constexpr Rate boundless{1e16};

int nodes_to_build(const Platform& platform, const Layout& layout) {
  const int ranks = layout.ranks;
  const int ranks_a_node = layout.ranks_a_node;
  if (ranks_a_node > platform.node.cores) {
    throw InputError("{} ranks a node do not fit the {} of a node of {}. Lower --ppn, or add --set node.cores={}",
                     ranks_a_node, counted(platform.node.cores, "core"), platform.name, ranks_a_node);
  }
  const int needed =
      layout.nodes.empty() ? divide_up(ranks, ranks_a_node) : static_cast<int>(std::ranges::max(layout.nodes)) + 1;
  const int available = platform.fabric.nodes.value_or(std::min(needed, max_nodes));
  if (needed > available) {
    throw InputError("{} ranks at {} a node need {} nodes, but {} has {}. Lower --ranks to {}, or raise {}", ranks,
                     ranks_a_node, needed, platform.name, available, available * ranks_a_node,
                     needed <= max_nodes ? fmt::format("fabric.nodes: --set fabric.nodes={}", needed) : "--ppn");
  }
  return available;
}

/// SMPI holds its limits in an int.
Bytes eager_limit(const Platform& platform, const Transport& transport, Bytes of_library) {
  return platform.one_at_a_time ? no_bytes : std::min(GiB, transport.eager_below.value_or(of_library));
}

}  // namespace

Machine::Machine(std::shared_ptr<const Platform> platform, Layout layout, EagerLimits library_limits)
    : platform_(std::move(platform)),
      layout_(std::move(layout)),
      placement_(layout_.nodes.empty() ? Placement::block(layout_.ranks, layout_.ranks_a_node)
                                       : Placement(layout_.nodes)),
      network_(build_network(platform_->fabric, nodes_to_build(*platform_, layout_))),
      limits_{eager_limit(*platform_, platform_->intra_node, library_limits.intra_node),
              eager_limit(*platform_, platform_->inter_node, library_limits.inter_node)} {
  const Fabric& fabric = network_->fabric;
  for (int number = 0; number < fabric.cable_count(); ++number) {
    const Cable& cable = fabric.cable(static_cast<CableId>(number));
    const bool joins_switches = fabric.device(cable.first).is_switch && fabric.device(cable.second).is_switch;
    capacities_.insert(capacities_.end(), 2, joins_switches ? cable.rate : platform_->adapter_rate(cable.rate));
  }
  capacities_.insert(capacities_.end(), fabric.node_count(), std::min(boundless, platform_->node.memory_bandwidth));
}

const std::string& Machine::summary() const { return network_->summary; }

Path Machine::path(NodeId from, NodeId to) const {
  if (from == to) {
    const LinkId memory = static_cast<LinkId>(2 * network_->fabric.cable_count() + static_cast<int>(from));
    return {{memory}, Seconds(0), std::min(capacity(memory), platform_->node.copy_bandwidth)};
  }
  Path path{network_->routing->route(from, to), Seconds(0), unlimited};
  const double cables = static_cast<double>(path.links.size());
  path.latency = cables * platform_->fabric.cable_latency + (cables - 1) * platform_->fabric.switch_latency;
  for (const LinkId link : path.links) path.lone_rate = std::min(path.lone_rate, capacity(link));
  return path;
}

}  // namespace collsim
