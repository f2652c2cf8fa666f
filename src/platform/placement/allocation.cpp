#include "platform/placement/allocation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include <numeric>
#include <set>
#include <span>
#include "core/random.hpp"
#include "core/text.hpp"
#include "platform/placement/host_nodes.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

/// The items that are among the first `most` of their value.
template <typename Item>
std::vector<Item> at_most_of_each(const std::vector<Item>& items, int most) {
  std::map<Item, int> seen;
  return filtered(items, [&](const Item& item) { return ++seen[item] <= most; });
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
  for (const std::vector<NodeId>& turn : turns) append(dealt, turn);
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

constexpr double leaves_fully_crowded = 8;

/// The more leaves a job needs, the surer it is to wait for some cable that other jobs use, unless it leaves them no
/// room.
double crowding_of(const Platform& platform, int job_nodes) {
  const FabricSpec& fabric = platform.fabric;
  if (!platform.placement.is_in_production || fabric.topology == Topology::SingleSwitch ||
      job_nodes <= fabric.nodes_per_leaf())
    return 0;
  const std::optional<int> cluster = fabric.node_count();
  const double room = cluster ? std::clamp(2 * (1 - 1.0 * job_nodes / *cluster), 0.0, 1.0) : 1;
  return room * std::min(1.0, std::log(1.0 * job_nodes / fabric.nodes_per_leaf()) / std::log(leaves_fully_crowded));
}

/// A scheduler gives a job whichever nodes of a leaf are free, and static routes suit only consecutive ones. The order
/// is the same for any seed, since it stands for the typical case.
void scatter_within_leaves(std::vector<NodeId>& nodes, int nodes_per_leaf) {
  const auto place_of = [&](NodeId node) { return std::pair(index(node) / nodes_per_leaf, mix(0, index(node))); };
  std::ranges::sort(nodes, {}, place_of);
}

/// Finds the nodes of one job, beside those that other jobs have.
class Scheduler {
 public:
  Scheduler(const Platform& platform, const Layout& layout, const std::set<NodeId>& taken)
      : platform_(platform), layout_(layout), taken_(taken), listed_(nodes_of_hosts(platform)) {
    if (layout.ranks_per_node > platform.node.most_cores() && !platform.has_gpus()) {
      throw InputError("{} ranks per node do not fit the {} of a node of {}. Lower --ppn, or add --set node.cores={}",
                       layout.ranks_per_node, counted(platform.node.most_cores(), "core"), platform.name,
                       layout.ranks_per_node);
    }
    for (const NodeId node : listed_) {
      if (taken.contains(node))
        platform.origins.fail("placement.hosts",
                              fmt::format("two jobs have a host in common, {}; give each its own",
                                          quote(name_of_each_slot(platform.placement.hosts)[index_of(listed_, node)])));
    }
  }

  /// The least size of a fabric for the job and for those that were there before.
  [[nodiscard]] int least_cluster() const {
    if (!listed_.empty()) return static_cast<int>(std::ranges::max(listed_)) + 1;
    const Stretch stretch = stretch_for(platform_, nodes_needed(), max_nodes);
    return std::min(stretch.first + stretch.count + static_cast<int>(taken_.size()), max_nodes);
  }

  /// The node of each rank.
  [[nodiscard]] std::vector<NodeId> place(int cluster) const {
    std::vector<NodeId> slots;
    if (platform_.placement.follows_slots(layout_.ranks_per_node)) {
      slots = at_most_of_each(listed_, layout_.ranks_per_node);
    } else if (const std::vector<NodeId> nodes = pick(nodes_needed(), cluster); !layout_.nodes.empty()) {
      for (const NodeId nth : layout_.nodes) slots.push_back(nodes[index(nth)]);
      return slots;
    } else {
      for (const NodeId node : nodes) slots.insert(slots.end(), slots_on(node), node);
    }
    if (platform_.placement.policy == PlacementPolicy::Cyclic) slots = dealt_in_turn(slots);
    if (std::ssize(slots) < layout_.ranks)
      platform_.origins.fail("placement.hosts", fmt::format("the hosts have {} for {} ranks",
                                                            counted(std::ssize(slots), "slot"), layout_.ranks));
    slots.resize(layout_.ranks);
    return slots;
  }

  /// On all that the job may use of a cluster of that size.
  [[nodiscard]] std::int64_t all_slots(int cluster) const {
    if (platform_.placement.follows_slots(layout_.ranks_per_node))
      return std::ssize(at_most_of_each(listed_, layout_.ranks_per_node));
    return slots_on(listed_.empty() ? idle_nodes(cluster) : at_most_of_each(listed_, 1));
  }

 private:
  [[nodiscard]] int slots_on(NodeId node) const {
    return platform_.has_gpus() ? layout_.ranks_per_node
                                : std::min(layout_.ranks_per_node, platform_.node.cores_of(node));
  }
  [[nodiscard]] std::int64_t slots_on(const std::vector<NodeId>& nodes) const {
    return sum_of(nodes, [&](const NodeId node) { return slots_on(node); });
  }

  [[nodiscard]] std::vector<NodeId> idle_nodes(int cluster) const {
    std::vector<NodeId> nodes = compute_nodes(platform_);
    for (int node = 0; node < cluster && platform_.fabric.topology != Topology::Imported; ++node)
      nodes.push_back(NodeId{node});
    std::erase_if(nodes, [this](NodeId node) { return taken_.contains(node); });
    return nodes;
  }

  [[nodiscard]] int nodes_needed() const {
    if (!layout_.nodes.empty()) return static_cast<int>(std::ranges::max(layout_.nodes)) + 1;
    int least = divide_up(layout_.ranks, layout_.ranks_per_node);
    if (platform_.node.classes.empty()) return least;
    // How many ranks fit depends on which nodes are picked.
    const std::optional<int> cluster = platform_.fabric.node_count();
    int most = !listed_.empty() ? static_cast<int>(at_most_of_each(listed_, 1).size())
               : cluster        ? static_cast<int>(idle_nodes(*cluster).size())
                                : std::min(layout_.ranks, max_nodes - static_cast<int>(taken_.size()));
    const auto slots_with = [&](int count) {
      const Stretch stretch = stretch_for(platform_, count, max_nodes);
      return slots_on(pick(count, cluster.value_or(stretch.first + stretch.count + static_cast<int>(taken_.size()))));
    };
    if (const std::int64_t all = slots_with(most); all < layout_.ranks)
      throw InputError("the nodes of {} have room for {} of the {} ranks. Lower --ranks", platform_.name, all,
                       layout_.ranks);
    while (least < most) {
      const int middle = std::midpoint(least, most);
      if (slots_with(middle) < layout_.ranks) {
        least = middle + 1;
      } else {
        most = middle;
      }
    }
    return least;
  }

  void require_room(int needed, int cluster, int idle) const {
    if (needed <= idle) return;
    const bool can_grow = needed <= max_nodes && platform_.fabric.topology != Topology::Imported;
    const std::string_view besides = idle == cluster  ? ""
                                     : taken_.empty() ? " besides those of placement.service_hosts"
                                                      : " besides those of other jobs";
    throw InputError(
        "{} ranks at {} per node need {} nodes, but {} has {}{}. Lower the job's ranks to {}, or raise {}",
        layout_.ranks, layout_.ranks_per_node, needed, platform_.name, idle, besides,
        std::int64_t{idle} * layout_.ranks_per_node,
        can_grow ? fmt::format("fabric.nodes: --set fabric.nodes={}", cluster + needed - idle) : "its ppn");
  }

  /// The job's nodes, in the order in which it fills them.
  [[nodiscard]] std::vector<NodeId> pick(int needed, int cluster) const {
    std::vector<NodeId> nodes = listed_.empty() ? idle_nodes(cluster) : at_most_of_each(listed_, 1);
    const int available = static_cast<int>(nodes.size());
    if (!listed_.empty() && available < needed)
      platform_.origins.fail(
          "placement.hosts",
          fmt::format("the job needs {} nodes, but this lists {}. Lower --ranks or raise --ppn", needed, available));
    require_room(needed, cluster, available);
    if (platform_.placement.is_scattered()) {
      const bool is_anywhere = !platform_.placement.spread;
      const Stretch stretch = is_anywhere ? Stretch{0, available} : stretch_for(platform_, needed, available);
      nodes = shuffled(std::vector(nodes.begin() + stretch.first, nodes.begin() + stretch.first + stretch.count),
                       seed_for(platform_.seed, Purpose::Allocation));
      // A scheduler hands over its nodes in order. If the job has them all, only their order is left to scatter.
      if (needed < std::ssize(nodes) || !is_anywhere) std::sort(nodes.begin(), nodes.begin() + needed);
    }
    nodes.resize(needed);
    if (listed_.empty() && !platform_.placement.is_scattered() && platform_.fabric.topology != Topology::Imported &&
        crowding_of(platform_, needed) > 0)
      scatter_within_leaves(nodes, platform_.fabric.nodes_per_leaf());
    return nodes;
  }

  const Platform& platform_;
  const Layout& layout_;
  const std::set<NodeId>& taken_;
  std::vector<NodeId> listed_;
};

}  // namespace

Platform for_other_job(Platform platform, const std::string& hosts) {
  platform.placement = {.service_hosts = platform.placement.service_hosts};
  if (hosts.empty()) return platform;
  platform.placement.hosts = expand_hosts_with_slots(hosts);
  platform.origins.record("placement.hosts", flag_setting("hosts", hosts));
  static_cast<void>(nodes_named(name_of_each_slot(platform.placement.hosts), platform.fabric));
  return platform;
}

int default_ranks(const Platform& platform, int ranks_per_node) {
  constexpr int usual_ranks = 1024;
  const std::int64_t slots =
      Scheduler(platform, {.ranks_per_node = ranks_per_node}, {}).all_slots(platform.fabric.node_count().value_or(0));
  return slots > 0 ? static_cast<int>(std::min<std::int64_t>(slots, max_ranks)) : usual_ranks;
}

/// Jobs that name their hosts get them first. Then the main job picks its nodes, and the rest take what is left.
NodeAllocation allocate(const Platform& platform, const Layout& layout) {
  const std::span<const OtherJob> others = layout.others();
  NodeAllocation allocation{.jobs = std::vector<std::vector<NodeId>>(1 + others.size())};
  std::set<NodeId> taken;
  const auto place = [&](std::size_t job, const Platform& as_found, const Layout& its_layout) {
    const Scheduler scheduler(as_found, its_layout, taken);
    allocation.cluster_nodes =
        platform.fabric.node_count().value_or(std::max(allocation.cluster_nodes, scheduler.least_cluster()));
    allocation.jobs[job] = scheduler.place(allocation.cluster_nodes);
    if (!others.empty()) taken.insert(allocation.jobs[job].begin(), allocation.jobs[job].end());
  };
  const auto place_others = [&](bool with_hosts) {
    for (std::size_t job = 1; const OtherJob& other : others) {
      if (other.hosts.empty() != with_hosts)
        other.workload.blame(
            [&] { place(job, for_other_job(platform, other.hosts), {other.ranks, other.ranks_per_node}); });
      ++job;
    }
  };
  place_others(true);
  place(0, platform, layout);
  place_others(false);
  std::vector<NodeId> nodes = allocation.jobs.front();
  std::ranges::sort(nodes);
  allocation.crowding = crowding_of(platform, static_cast<int>(std::ranges::unique(nodes).begin() - nodes.begin()));
  return allocation;
}

}  // namespace collsim
