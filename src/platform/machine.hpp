#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <span>
#include "platform/node/node_graph.hpp"
#include "platform/placement/layout.hpp"
#include "platform/placement/placement.hpp"
#include "platform/platform.hpp"
#include "platform/routing/route.hpp"

namespace collsim {

class LoadAdaptiveRouter;
struct Network;
struct NodeAllocation;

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
  [[nodiscard]] std::string summary() const;
  /// Whether the job has the typical neighbours of a production machine.
  [[nodiscard]] bool has_neighbours() const { return crowding_ > 0; }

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
  [[nodiscard]] Path path(Rank from, Rank to, PathType path_type = PathType::Direct,
                          LoadAdaptiveRouter* router = nullptr) const;
  [[nodiscard]] bool routes_by_load() const { return platform_->fabric.routes_by_load(); }
  /// For one simulation; null unless it routes by load.
  [[nodiscard]] std::unique_ptr<LoadAdaptiveRouter> make_router() const;
  /// Of a message between nodes that is not split.
  [[nodiscard]] std::pair<AdapterId, AdapterId> adapters_between(Rank from, Rank to, PathType path_type) const;
  /// Those over which a large rendezvous between the two is split; empty if it is not.
  [[nodiscard]] std::vector<Rail> rails(Rank from, Rank to) const;
  /// The most that any message is split over.
  [[nodiscard]] int most_rails() const { return most_rails_; }
  /// The most that the cables of any node of the job carry together, at their full data rate.
  [[nodiscard]] Rate fastest_node_rate() const;

  /// The same, but nothing ever waits for a cable between switches. It shows what the fabric costs a job.
  [[nodiscard]] Machine with_unlimited_fabric() const;

  /// The same, but the job has only so much of those links.
  [[nodiscard]] Machine with_capacities(std::span<const NewCapacity> capacities) const;
  /// The same, but its GPUs merge no slices.
  [[nodiscard]] Machine with_every_slice() const;
  /// The same hardware, with the ranks of one of the layout's other jobs.
  [[nodiscard]] Machine for_other_job(std::size_t nth) const;
  /// The same hardware, with this job's ranks and then those of each other job.
  [[nodiscard]] Machine for_all_jobs() const;
  /// The same hardware, with only the first of each `class_size` consecutive ranks. Its messages stand for theirs.
  [[nodiscard]] Machine with_one_rank_of_each(int class_size) const;
  /// The same hardware and ranks, with the other jobs' nodes idle.
  [[nodiscard]] Machine alone() const;
  /// Whether the size of the ranks' buffers can matter to their messages.
  [[nodiscard]] bool uses_cache() const { return uses_cache_; }
  /// Of the memories of that rank's node, while the buffers there are that large. What fits in the cache is copied at
  /// the cache's rate.
  [[nodiscard]] std::vector<NewCapacity> memory_rates(Rank rank, Bytes buffers) const;
  /// The same machine, with those rates on every node.
  [[nodiscard]] Machine with_working_set(Bytes buffers) const;
  /// The most that one message inside that rank's node gets, however idle the memory is.
  [[nodiscard]] Rate copy_rate(Rank rank) const {
    return platform_->node.copy_bandwidth * (speed_of(rank) * class_size_);
  }

  /// What the messages inside a node share, in words.
  [[nodiscard]] std::string name_of_node_links() const;
  /// Whether a message's cost depends only on its size, its delivery and the locality of its ends.
  [[nodiscard]] bool are_ranks_alike() const {
    return !is_on_gpus() && most_rails_ == 1 && speeds_.empty() && job_ranks_per_node_.empty();
  }
  /// Whether the ranks of a node send through its memory and its adapters, and have no links of their own.
  [[nodiscard]] bool ranks_share_links() const { return !is_on_gpus(); }
  /// Whether a communicator's calls queue on a stream, which runs them in order beside the rank's other steps.
  [[nodiscard]] bool has_streams() const { return is_on_gpus(); }
  /// Whether non-blocking calls move on only while their rank is in the library.
  [[nodiscard]] bool needs_library_for_progress() const {
    return platform_->progress == MessageProgress::InCalls && !has_streams();
  }
  /// Of entering a collective. NCCL's algorithms launch their kernels themselves.
  [[nodiscard]] Seconds call_overhead(Rank rank) const {
    return is_on_gpus() ? Seconds(0) : compute_time(platform_->call_overhead, rank);
  }
  /// How long a message waits for its receiver to poll the queues of the node's other ranks.
  [[nodiscard]] Seconds polling(Rank rank) const {
    return platform_->poll_latency * std::min(ranks_per_node_around(rank) - 1, transport_.intra_node.polled_peers);
  }
  /// Whether the adapter has to fetch the state of the message's connection from memory. A rank that
  /// receives too is taken to be one of many on its node that send to as many peers.
  [[nodiscard]] bool misses_connection(const Delivery& delivery) const {
    return delivery.is_in_stream && delivery.is_duplex && delivery.peers_in_turn > cached_peers_;
  }
  /// The library's, as far as the platform takes them.
  [[nodiscard]] const LibraryTransport& transport() const { return transport_; }
  [[nodiscard]] MessageCost cost(Bytes size, Rank from, Rank to, Delivery delivery = {}) const;

  /// `blocks` is for a copy that rearranges that many.
  [[nodiscard]] Seconds copy_time(Bytes size, Rank rank, int blocks = 0) const {
    if (is_on_gpus()) return 2 * size / platform_->gpu.model.memory;
    return size / (platform_->node.copy_bandwidth * speed_of(rank)) +
           platform_->node.pack_overhead * (blocks / speed_of(rank));
  }
  [[nodiscard]] Seconds reduce_time(Bytes size, Rank rank) const {
    // A channel reduces as it copies.
    if (is_on_gpus()) return {};
    return size / (platform_->node.reduce_bandwidth * speed_of(rank));
  }
  /// What takes `time` on a sound node.
  [[nodiscard]] Seconds compute_time(Seconds time, Rank rank) const { return time / speed_of(rank); }

 private:
  Machine(const NodeAllocation& allocation, std::shared_ptr<const Platform>& platform, Layout& layout,
          const LibraryTransport& library_transport);

  /// Gives it the ranks of those jobs, one job after the other.
  void place(std::span<const std::vector<NodeId>> jobs);
  /// The most that the rank's job has on a node.
  [[nodiscard]] int ranks_per_node_around(Rank rank) const {
    return job_ranks_per_node_.empty() ? placement_->most_ranks_per_node() * class_size_
                                       : job_ranks_per_node_[index(rank)];
  }
  [[nodiscard]] int socket_of(Rank rank) const {
    return placement_->location_of(rank).part(Locality::Socket) % platform_->node.sockets;
  }
  [[nodiscard]] double speed_of(Rank rank) const { return speeds_.empty() ? 1 : speeds_[index(rank)]; }
  [[nodiscard]] int rail_count(Rank from, Rank to) const;
  [[nodiscard]] Route route(Rank from, Rank to, PathType path_type, LoadAdaptiveRouter* router) const;
  [[nodiscard]] MessageCost bypass_cost(Medium medium, Rank from, Rank to) const;
  [[nodiscard]] double share_left_by_faults(Rank from, Rank to, PathType path_type) const;
  [[nodiscard]] Rate rate_of(AdapterId adapter) const;
  void add_capacities();
  /// `distances` are those from the first node of the job. Throws InputError if it has none.
  [[nodiscard]] std::vector<AdapterId> usable_adapters(NodeId node, const std::vector<int>& distances) const;
  void assign_adapters();
  [[nodiscard]] std::vector<AdapterId> choose_rails(std::vector<AdapterId>& usable) const;
  [[nodiscard]] int count_rail_parts() const;
  void yield_to_background_job();
  // In machine_gpus.cpp.
  [[nodiscard]] MessageCost cost_on_gpus(Bytes size, Rank from, Rank to, ChannelUse use) const;
  void add_staging(Rank from, Rank to, PathType path_type, Path& path) const;
  [[nodiscard]] std::vector<AdapterId> adapters_of_gpus(int group, const std::vector<int>& distances) const;
  [[nodiscard]] AdapterId adapter_near(Rank on_node_of, Rank gpu) const;
  void add_links_between_gpus(Rank from, Rank to, PathType path_type, Path& path) const;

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
  /// How many of the job's ranks each one stands for.
  int class_size_ = 1;
  bool uses_cache_ = false;
  /// Of an adapter on a sound cable.
  Rate wire_rate_;
  /// What a message takes of an adapter's cable at the least, if the adapter's message rate is limited.
  Bytes least_on_wire_;
  Bytes least_to_new_peer_;

  /// A rank's part of its adapter's connection cache.
  int cached_peers_ = 0;
  /// How often a rank gets its turn while the adapter fetches connections for all.
  Seconds turn_after_miss_;

  /// How much of the neighbours' load and delay the job meets, from 0 to 1.
  double crowding_ = 0;
  /// The fabric's node of each rank of the main job, then of each other job.
  std::shared_ptr<const std::vector<std::vector<NodeId>>> jobs_;
  /// For each rank; empty if all are of one job.
  std::vector<int> job_ranks_per_node_;
  /// Both directions of each cable, then the shared links inside each node.
  std::vector<Rate> capacities_;
  std::vector<AdapterId> adapters_;
  /// For each of the job's nodes, the adapters that a split message may use, or the nearest to each of its GPUs.
  /// Empty if there are no such.
  std::vector<std::vector<AdapterId>> rails_;
  /// Of each rank's node; empty if all have the same.
  std::vector<double> speeds_;
};

}  // namespace collsim
