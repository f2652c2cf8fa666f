#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/units.hpp"
#include "platform/node/gpu_spec.hpp"
#include "platform/placement/partition.hpp"

namespace collsim {

inline constexpr int max_ranks = 1 << 22;

/// The smallest part of a machine that two ranks are both in. Up to a node their messages pass through the
/// node's graph at the costs of `intra_node`, and beyond it through the fabric at those of `inter_node`.
enum class Locality : std::uint8_t { Socket, Node, Leaf, Fabric };

/// Where a rank runs.
struct Location {
  NodeId node{};
  /// Within the node.
  int socket = 0;
  /// The switch of the node's first adapter.
  int leaf = 0;
  /// The number of its core or GPU within the node.
  int device = 0;
};

/// The location of each rank. As a partition, it groups the ranks by node.
class Placement : public Partition {
 public:
  explicit Placement(std::vector<Location> locations, Bytes sharp_below = no_bytes,
                     std::shared_ptr<const GpuNodes> gpus = {});
  /// On nodes of one socket, under one switch.
  explicit Placement(const std::vector<NodeId>& nodes);
  /// The same, filling node 0, then node 1, and so on.
  [[nodiscard]] static Placement block(int ranks, int ranks_per_node);

  [[nodiscard]] const Location& location_of(Rank rank) const { return locations_[index(rank)]; }
  [[nodiscard]] NodeId node_of(Rank rank) const { return location_of(rank).node; }
  [[nodiscard]] int node_count() const { return group_count(); }
  /// On the fullest node.
  [[nodiscard]] int most_ranks_per_node() const { return largest_size(); }
  /// Its name in 0.1.0, which programs may still use.
  [[nodiscard]] int most_on_a_node() const { return most_ranks_per_node(); }

  /// The switches above these ranks can reduce and broadcast what is smaller than this.
  [[nodiscard]] Bytes sharp_below() const { return sharp_below_; }
  /// Null unless the ranks are GPUs.
  [[nodiscard]] const std::shared_ptr<const GpuNodes>& gpus() const { return gpus_; }

  [[nodiscard]] Locality locality(Rank a, Rank b) const {
    const Location& first = location_of(a);
    const Location& second = location_of(b);
    if (first.node == second.node) return first.socket == second.socket ? Locality::Socket : Locality::Node;
    return first.leaf == second.leaf ? Locality::Leaf : Locality::Fabric;
  }
  /// The same ranks on nodes that offer something else.
  [[nodiscard]] std::shared_ptr<const Placement> with(Bytes sharp_below, std::shared_ptr<const GpuNodes> gpus) const {
    return std::make_shared<const Placement>(locations_, sharp_below, std::move(gpus));
  }
  /// The ranks of each socket, node or leaf; for the fabric, all of them.
  [[nodiscard]] Partition groups_by(Locality locality) const;

 private:
  std::vector<Location> locations_;
  Bytes sharp_below_;
  std::shared_ptr<const GpuNodes> gpus_;
};

}  // namespace collsim
