#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "platform/placement.hpp"
#include "platform/platform.hpp"

namespace collsim {

struct Network;

/// Messages below these sizes are sent eagerly.
struct EagerLimits {
  Bytes intra_node;
  Bytes inter_node;
};

/// Every message carries this much beside its payload, as in SMPI.
inline constexpr Bytes envelope{16};

/// What a message between two nodes, or inside one, passes through.
struct Path {
  std::vector<LinkId> links;
  /// Of its switches and cables.
  Seconds latency;
  /// What one message gets when it is alone.
  Rate lone_rate;

  /// How long a posted message waits before its bytes flow. The envelope's time is taken off, so that a lone message
  /// costs exactly its latency plus its payload's time. SimGrid needs the result to be positive.
  [[nodiscard]] Seconds delay(const MessageCost& cost) const {
    return std::max(Seconds(1e-11), cost.latency + latency - envelope / (lone_rate * cost.efficiency));
  }
};

/// How many ranks a job has, and where.
struct Layout {
  int ranks = 1;
  int ranks_a_node = 1;
  /// The node of each rank. Empty: they fill node 0, then node 1, and so on.
  std::vector<NodeId> nodes;

  auto operator<=>(const Layout&) const = default;
};

/// A platform built for one job, with its ranks placed: all that the engines know about hardware.
class Machine {
 public:
  /// Throws InputError if the job does not fit.
  Machine(std::shared_ptr<const Platform> platform, Layout layout, EagerLimits library_limits);

  [[nodiscard]] const Platform& platform() const { return *platform_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] const Network& network() const { return *network_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  /// What was built, in a line.
  [[nodiscard]] const std::string& summary() const;

  [[nodiscard]] int link_count() const { return static_cast<int>(capacities_.size()); }
  [[nodiscard]] Rate capacity(LinkId link) const { return capacities_[index(link)]; }
  [[nodiscard]] Path path(NodeId from, NodeId to) const;

  [[nodiscard]] EagerLimits eager_limits() const { return limits_; }
  [[nodiscard]] MessageCost cost(Bytes size, Rank from, Rank to) const {
    return placement_.node_of(from) == placement_.node_of(to) ? platform_->intra_node.cost(size, limits_.intra_node)
                                                              : platform_->inter_node.cost(size, limits_.inter_node);
  }
  [[nodiscard]] Seconds copy_time(Bytes size) const { return size / platform_->node.copy_bandwidth; }
  [[nodiscard]] Seconds reduce_time(Bytes size) const { return size / platform_->node.reduce_bandwidth; }

 private:
  std::shared_ptr<const Platform> platform_;
  Layout layout_;
  Placement placement_;
  std::shared_ptr<const Network> network_;
  EagerLimits limits_;
  /// Both directions of each cable, then the memory of each node.
  std::vector<Rate> capacities_;
};

}  // namespace collsim
