#include "platform/placement/allocation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/random.hpp"
#include "core/text.hpp"
#include "platform/fabric/fabric.hpp"
#include "platform/fabric/network.hpp"
#include "platform/placement/host_nodes.hpp"

namespace collsim {
namespace {

int nodes_needed(const Layout& layout) {
  return layout.nodes.empty() ? divide_up(layout.ranks, layout.ranks_per_node)
                              : static_cast<int>(std::ranges::max(layout.nodes)) + 1;
}

/// The items that are among the first `most` of their value.
template <typename Item>
std::vector<Item> at_most_of_each(const std::vector<Item>& items, int most) {
  std::map<Item, int> seen;
  std::vector<Item> kept;
  std::ranges::copy_if(items, std::back_inserter(kept), [&](const Item& item) { return ++seen[item] <= most; });
  return kept;
}

/// The first slot of each host, then the second of each, and so on.
std::vector<NodeId> dealt_in_turn(const std::vector<NodeId>& slots) {
  std::map<NodeId, std::size_t> seen;
  std::vector<std::vector<NodeId>> turns;
  for (const NodeId node : slots) {
    const std::size_t turn = seen[node]++;
    if (turn == turns.size()) turns.emplace_back();
    turns[turn].push_back(node);
  }
  std::vector<NodeId> dealt;
  for (const std::vector<NodeId>& turn : turns) dealt.insert(dealt.end(), turn.begin(), turn.end());
  return dealt;
}

/// The consecutive nodes that a job's are among.
struct Stretch {
  int first = 0;
  int count = 0;
};

/// A stretch starts in the middle of a leaf, as an allocation does on average.
Stretch stretch_for(const Platform& platform, int needed, int available) {
  const std::optional<double> spread = platform.placement.spread;
  if (!platform.placement.is_scattered() || !spread || needed >= available) return {0, needed};
  const int count = static_cast<int>(std::min<double>(std::ceil(needed * *spread), available));
  return {std::min(platform.fabric.adapters_per_leaf() / platform.fabric.adapters_per_node / 2, available - count),
          count};
}

/// The job's nodes, in the order in which it fills them.
std::vector<NodeId> allocate(const Platform& platform, int needed, const Network& network) {
  if (!platform.placement.hosts.empty()) {
    std::vector<NodeId> nodes = at_most_of_each(nodes_of_hosts(platform, network.fabric), 1);
    if (std::ssize(nodes) < needed)
      refuse_hosts(platform, fmt::format("the job needs {} nodes, but this lists {}. Lower --ranks or raise --ppn",
                                         needed, nodes.size()));
    return nodes;
  }
  const bool is_scattered = platform.placement.is_scattered();
  const bool is_anywhere = is_scattered && !platform.placement.spread;
  const std::vector<NodeId> compute = compute_nodes(platform);
  const int available = compute.empty() ? network.nodes : static_cast<int>(compute.size());
  if (needed > available) {
    throw InputError(
        "the job needs {} nodes, but {} has {} besides those of placement.service_hosts. Lower --ranks or raise --ppn",
        needed, platform.name, available);
  }
  const Stretch stretch = is_anywhere ? Stretch{0, available} : stretch_for(platform, needed, available);
  std::vector<NodeId> nodes;
  nodes.reserve(stretch.count);
  for (int nth = stretch.first; nth < stretch.first + stretch.count; ++nth)
    nodes.push_back(compute.empty() ? NodeId{nth} : compute[nth]);
  if (!is_scattered) return nodes;
  nodes = shuffled(nodes, seed_for(platform.seed, Purpose::Allocation));
  // A scheduler hands over its nodes in order. If the job has them all, only their order is left to scatter.
  if (needed < std::ssize(nodes) || !is_anywhere) std::sort(nodes.begin(), nodes.begin() + needed);
  return nodes;
}

/// In the whole cluster. Only an imported one has to be built for that.
std::vector<NodeId> positions_of_ranks(const Platform& platform, const Layout& layout, const Network& network) {
  const bool is_cyclic = platform.placement.policy == PlacementPolicy::Cyclic;
  if (platform.placement.follows_slots(layout.ranks_per_node)) {
    std::vector<NodeId> nodes = at_most_of_each(nodes_of_hosts(platform, network.fabric), layout.ranks_per_node);
    if (is_cyclic) nodes = dealt_in_turn(nodes);
    if (std::ssize(nodes) < layout.ranks)
      refuse_hosts(platform,
                   fmt::format("the hosts have {} for {} ranks", counted(std::ssize(nodes), "slot"), layout.ranks));
    nodes.resize(layout.ranks);
    return nodes;
  }
  const int needed = nodes_needed(layout);
  const std::vector<NodeId> allocation = allocate(platform, needed, network);
  std::vector<NodeId> nodes(layout.ranks);
  for (int rank = 0; rank < layout.ranks; ++rank) {
    nodes[rank] = allocation[!layout.nodes.empty() ? static_cast<int>(layout.nodes[rank])
                             : is_cyclic           ? rank % needed
                                                   : rank / layout.ranks_per_node];
  }
  return nodes;
}

}  // namespace

int default_ranks(const Platform& platform, int ranks_per_node) {
  const std::vector<std::string> hosts = name_of_each_slot(platform.placement.hosts);
  if (platform.placement.follows_slots(ranks_per_node))
    return static_cast<int>(at_most_of_each(hosts, ranks_per_node).size());
  const std::int64_t listed = std::ssize(at_most_of_each(hosts, 1));
  const std::int64_t nodes = listed > 0 ? listed
                             : platform.fabric.topology == Topology::Imported
                                 ? std::ssize(compute_nodes(platform))
                                 : platform.fabric.node_count().value_or(0);
  return nodes > 0 ? static_cast<int>(std::min<std::int64_t>(nodes * ranks_per_node, max_ranks)) : 1024;
}

int nodes_to_build(const Platform& platform, const Layout& layout) {
  const int ranks = layout.ranks;
  const int ranks_per_node = layout.ranks_per_node;
  if (ranks_per_node > platform.node.cores && !platform.has_gpus()) {
    throw InputError("{} ranks per node do not fit the {} of a node of {}. Lower --ppn, or add --set node.cores={}",
                     ranks_per_node, counted(platform.node.cores, "core"), platform.name, ranks_per_node);
  }
  if (!platform.placement.hosts.empty() && platform.fabric.topology != Topology::Imported) {
    const int highest = static_cast<int>(std::ranges::max(positions_of_hosts(platform.placement)));
    if (highest >= platform.fabric.node_count().value_or(max_nodes))
      refuse_hosts(platform,
                   fmt::format("the hosts reach node {}, counting from 0, so fabric.nodes must be at least {}", highest,
                               highest + 1));
    return platform.fabric.node_count().value_or(highest + 1);
  }
  const int needed = platform.placement.hosts.empty() ? nodes_needed(layout) : 1;
  const Stretch stretch = stretch_for(platform, needed, max_nodes);
  const int available = platform.fabric.node_count().value_or(std::min(stretch.first + stretch.count, max_nodes));
  if (needed > available) {
    const bool can_grow = needed <= max_nodes && platform.fabric.topology != Topology::Imported;
    throw InputError("{} ranks at {} per node need {} nodes, but {} has {}. Lower --ranks to {}, or raise {}", ranks,
                     ranks_per_node, needed, platform.name, available, available * ranks_per_node,
                     can_grow ? fmt::format("fabric.nodes: --set fabric.nodes={}", needed) : "--ppn");
  }
  return available;
}

std::shared_ptr<const Network> network_for(const Platform& platform, const Layout& layout) {
  Network unbuilt;
  unbuilt.nodes = nodes_to_build(platform, layout);
  if (!can_build_part(platform, unbuilt.nodes)) return build_network(platform, unbuilt.nodes);
  std::vector<NodeId> positions = positions_of_ranks(platform, layout, unbuilt);
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  return build_network(platform, unbuilt.nodes, std::move(positions));
}

std::vector<NodeId> place_ranks(const Platform& platform, const Layout& layout, const Network& network) {
  std::vector<NodeId> nodes = positions_of_ranks(platform, layout, network);
  for (NodeId& node : nodes) node = network.node_at(node);
  return nodes;
}

}  // namespace collsim
