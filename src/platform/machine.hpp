#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "platform/node/node_graph.hpp"
#include "platform/placement/placement.hpp"
#include "platform/platform.hpp"
#include "platform/routing/route.hpp"

namespace collsim {

class LoadAdaptiveRouter;
struct Network;

/// What a path costs a message that has it to itself.
struct Transit {
  /// Of its switches and cables.
  Seconds latency;
  /// What one message gets when it is alone.
  Rate lone_rate;

  /// How long a posted message waits before its bytes flow. The time of envelope and header is taken off, so that a
  /// lone message costs exactly its latency plus its payload's time. SimGrid needs the result to be positive.
  [[nodiscard]] Seconds delay(const MessageCost& cost) const {
    return std::max(Seconds(1e-11), cost.latency + latency - Seconds(cost.wire_bytes(no_bytes) / lone_rate.value()));
  }
};

/// What a message between two nodes, or inside one, passes through.
struct Path : Transit {
  Hops hops;
};

/// One of the adapter pairs over which a message is split.
struct Rail {
  AdapterId from{};
  AdapterId to{};
  /// Of the message; a whole number of its subflows.
  double share = 0;
};

/// What a link carries from now on.
struct NewCapacity {
  LinkId link;
  Rate rate;
};

/// How many ranks a job has, and where.
struct Layout {
  int ranks = 1;
  int ranks_per_node = 1;
  /// For each rank, which of the job's nodes it is on. Empty: as the platform's placement has it.
  std::vector<NodeId> nodes;

  auto operator<=>(const Layout&) const = default;
};

/// A platform built for one job, with its ranks placed: all that the engines know about hardware.
class Machine {
 public:
  /// Throws InputError if the job does not fit.
  Machine(std::shared_ptr<const Platform> platform, Layout layout, const LibraryTransport& library_transport);

  [[nodiscard]] const Platform& platform() const { return *platform_; }
  [[nodiscard]] const Placement& placement() const { return *placement_; }
  [[nodiscard]] const std::shared_ptr<const Placement>& shared_placement() const { return placement_; }
  [[nodiscard]] const NodeGraph& node_graph() const { return node_graph_; }
  /// Of a very large cluster, only the part that the job can use.
  [[nodiscard]] const Network& network() const { return *network_; }
  [[nodiscard]] std::shared_ptr<const Network> whole_network() const;
  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// What was built, in a line.
  [[nodiscard]] const std::string& summary() const;

  [[nodiscard]] int link_count() const { return static_cast<int>(capacities_.size()); }
  /// What the job has of a link.
  [[nodiscard]] Rate capacity(LinkId link) const { return capacities_[index(link)]; }
  /// The node's own copy of one of the graph's shared links.
  [[nodiscard]] LinkId link_inside(NodeId node, int shared_link) const;
  /// The node that a link is inside of; absent for a cable.
  [[nodiscard]] std::optional<NodeId> node_around(LinkId link) const;
  /// Of a link that is inside a node.
  [[nodiscard]] NodeGraph::LinkKind kind_of(LinkId link) const;
  /// Every path, also one inside a node, is this many subflows wide; see Hop.
  [[nodiscard]] int subflows() const { return subflows_; }
  [[nodiscard]] bool is_on_gpus() const { return transport_.is_on_gpus; }
  /// The ranks of a node take its working adapters in turn, and a GPU takes the nearest.
  [[nodiscard]] AdapterId adapter_of(Rank rank) const { return adapters_[index(rank)]; }
  [[nodiscard]] Locality locality(Rank a, Rank b) const { return placement_->locality(a, b); }
  /// Whether their messages go through the fabric, and not through the node's memory.
  [[nodiscard]] bool use_fabric(Rank a, Rank b) const { return locality(a, b) > Locality::Node; }
  /// Under `load-adaptive`, that of an idle fabric unless there is a router.
  [[nodiscard]] Path path(Rank from, Rank to, Way way = Way::Direct, LoadAdaptiveRouter* router = nullptr) const;
  [[nodiscard]] bool routes_by_load() const { return platform_->fabric.routes_by_load(); }
  /// For one simulation; null unless it routes by load.
  [[nodiscard]] std::unique_ptr<LoadAdaptiveRouter> make_router() const;
  /// Of a message between nodes that is not split.
  [[nodiscard]] std::pair<AdapterId, AdapterId> adapters_between(Rank from, Rank to, Way way) const;
  /// Those over which a large rendezvous between the two is split; empty if it is not.
  [[nodiscard]] std::vector<Rail> rails(Rank from, Rank to) const;
  /// The most that any message is split over.
  [[nodiscard]] int most_rails() const { return most_rails_; }
  /// The most that the cables of any node of the job carry together, at their full data rate.
  [[nodiscard]] Rate fastest_node_rate() const;

  /// The same, but nothing ever waits for a cable between switches. It shows what the fabric costs a job.
  [[nodiscard]] Machine with_unlimited_fabric() const;

  /// The same, but its GPUs merge no slices.
  [[nodiscard]] Machine with_every_slice() const;
  /// Whether the size of the ranks' buffers can matter to their messages.
  [[nodiscard]] bool uses_cache() const { return uses_cache_; }
  /// Of the memories of that rank's node, while the buffers there are that large. What fits in the cache is copied at
  /// the cache's rate.
  [[nodiscard]] std::vector<NewCapacity> memory_rates(Rank rank, Bytes buffers) const;
  /// The same machine, with those rates on every node.
  [[nodiscard]] Machine with_working_set(Bytes buffers) const;
  /// The most that one message inside that rank's node gets, however idle the memory is.
  [[nodiscard]] Rate copy_rate(Rank rank) const { return platform_->node.copy_bandwidth * speed_of(rank); }

  /// The library's, as far as the platform takes them.
  [[nodiscard]] const LibraryTransport& transport() const { return transport_; }
  [[nodiscard]] MessageCost cost(Bytes size, Rank from, Rank to, Delivery delivery = {}) const;
  [[nodiscard]] MessageCost cost_on_gpus(Bytes size, Rank from, Rank to, ChannelUse use) const;
  /// `blocks` is for a copy that rearranges that many.
  [[nodiscard]] Seconds copy_time(Bytes size, Rank rank, int blocks = 0) const {
    if (is_on_gpus()) return 2 * size / platform_->gpu.datasheet().memory;
    return size / copy_rate(rank) + platform_->node.pack_overhead * (blocks / speed_of(rank));
  }
  [[nodiscard]] Seconds reduce_time(Bytes size, Rank rank) const {
    // A channel reduces as it copies.
    if (is_on_gpus()) return {};
    return size / (platform_->node.reduce_bandwidth * speed_of(rank));
  }
  /// What takes `time` on a sound node.
  [[nodiscard]] Seconds compute_time(Seconds time, Rank rank) const { return time / speed_of(rank); }

 private:
  [[nodiscard]] double speed_of(Rank rank) const { return speeds_.empty() ? 1 : speeds_[index(rank)]; }
  [[nodiscard]] int rail_count(Rank from, Rank to) const;
  [[nodiscard]] Route route(Rank from, Rank to, Way way, LoadAdaptiveRouter* router) const;
  [[nodiscard]] MessageCost bypass_cost(Medium medium, Rank from, Rank to) const;
  [[nodiscard]] double share_left_by_faults(Rank from, Rank to, Way way) const;
  [[nodiscard]] Rate rate_of(AdapterId adapter) const;
  void add_capacities();
  void assign_adapters();
  [[nodiscard]] std::vector<AdapterId> choose_rails(std::vector<AdapterId>& usable) const;
  [[nodiscard]] int count_rail_parts() const;
  void yield_to_background_job();
  // In machine_gpus.cpp.
  void add_staging(Rank from, Rank to, Way way, Path& path) const;
  [[nodiscard]] AdapterId adapter_near(Rank on_node_of, Rank gpu) const;
  void add_links_between_gpus(Rank from, Rank to, Way way, Path& path) const;

  std::shared_ptr<const Platform> platform_;
  Layout layout_;
  std::shared_ptr<const Network> network_;
  NodeGraph node_graph_;
  std::shared_ptr<const Placement> placement_;
  LibraryTransport transport_;
  int most_rails_;
  /// A message has so many parts for its rails to divide, and each part has the subflows of one route.
  int rail_parts_ = 1;
  int subflows_ = 1;
  bool uses_cache_ = false;
  /// Of an adapter on a sound cable.
  Rate wire_rate_;
  /// What a message takes of an adapter's cable at the least, if the adapter's message rate is limited.
  Bytes least_on_wire_;
  Bytes least_to_new_peer_;
  /// How long a message waits for its receiver to poll the queues of the node's other ranks.
  Seconds polling_;
  /// Both directions of each cable, then the shared links inside each node.
  std::vector<Rate> capacities_;
  std::vector<AdapterId> adapters_;
  /// For each of the job's nodes, the adapters that a split message or a GPU may use; empty if there are no such.
  std::vector<std::vector<AdapterId>> rails_;
  /// Of each rank's node; empty if none is slow.
  std::vector<double> speeds_;
};

}  // namespace collsim
