#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <algorithm>
#include <array>
#include "core/units.hpp"
#include "platform/node/gpu_spec.hpp"
#include "platform/placement/partition.hpp"

namespace collsim {

inline constexpr int max_ranks = 1 << 22;

/// The levels of a machine, each inside the next. That of two ranks is the first at which they are in the same part. Up
/// to a node their messages take the node's graph and the costs of `intra_node`; beyond it, the fabric and
/// `inter_node`.
enum class Locality : std::uint8_t { Socket, Node, Leaf, Fabric };
inline constexpr std::size_t locality_count = index(Locality::Fabric) + 1;

/// Where a rank runs.
struct Location {
  /// At each level below the whole fabric: a number that only the ranks in the same part have.
  std::array<int, locality_count - 1> parts{};
  /// The number of its core or GPU within the node.
  int device = 0;
  /// The fabric's node. To a job on GPUs, as to NCCL, the hosts of one NVLink domain are a single node.
  NodeId host{};

  [[nodiscard]] int part(Locality level) const { return level == Locality::Fabric ? 0 : parts[index(level)]; }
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
  [[nodiscard]] NodeId node_of(Rank rank) const { return location_of(rank).host; }
  [[nodiscard]] int node_count() const { return group_count(); }
  /// On the fullest node.
  [[nodiscard]] int most_ranks_per_node() const { return largest_size(); }
  /// The switches above these ranks can reduce and broadcast what is smaller than this.
  [[nodiscard]] Bytes sharp_below() const { return sharp_below_; }
  /// Null unless the ranks are GPUs.
  [[nodiscard]] const std::shared_ptr<const GpuNodes>& gpus() const { return gpus_; }

  [[nodiscard]] Locality locality(Rank a, Rank b) const {
    std::size_t level = 0;
    while (level < index(Locality::Fabric) && location_of(a).parts[level] != location_of(b).parts[level]) ++level;
    return static_cast<Locality>(level);
  }
  [[nodiscard]] bool spans_leaves() const {
    return std::ranges::any_of(leaders(), [this](Rank leader) { return locality(Rank{0}, leader) > Locality::Leaf; });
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
