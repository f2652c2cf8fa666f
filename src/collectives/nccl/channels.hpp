#pragma once

#include "collectives/algorithm.hpp"

// How NCCL lays its channels through the GPUs of a communicator, and how many of them a call uses.
namespace collsim::nccl {

enum class Scheme : std::uint8_t { Ring, Tree, Nvls, NvlsTree, CollnetChain, CollnetDirect, Pat, PointToPoint };

[[nodiscard]] constexpr bool uses_nvls(Scheme scheme) { return scheme == Scheme::Nvls || scheme == Scheme::NvlsTree; }
/// Whether some GPUs of each node head a share of the data, which the others exchange with them directly.
[[nodiscard]] constexpr bool has_heads(Scheme scheme) { return uses_nvls(scheme) || scheme == Scheme::CollnetDirect; }

inline constexpr int most_heads = 32;

/// What NCCL's search finds at start-up.
struct Routes {
  int count = 1;
  /// What each reserves, in GB/s.
  double rate = 0;
  int channels = 1;
  /// How many of the routes differ in their adapter or their order of GPUs.
  int distinct = 1;
};

[[nodiscard]] const GpuNodes& gpus_of(const Shape& shape);
/// Whether the library is a release before 2.12, which has no PXN and an older tuning model.
[[nodiscard]] bool is_before_pxn(const Shape& shape);
[[nodiscard]] bool is_blackwell(const Shape& shape);
/// In GB/s, by the datasheet: from one GPU to the communicator's others on its node.
[[nodiscard]] double nominal_peer_rate(const Shape& shape);
[[nodiscard]] Routes routes_of(const Shape& shape);
/// On a node: a GPU beside each adapter in use or, if there is no other node, all GPUs; but at most `most_heads`.
[[nodiscard]] int count_heads(const Shape& shape);

/// The channels of one call. Those that take the same way run in step, so each such set is played as one.
struct Channels {
  Channels(const Shape& shape, Scheme scheme, GpuProtocol chosen);

  /// The part of `whole` that a channel set moves.
  [[nodiscard]] Region share(Region whole, int channel_set, Bytes element) const {
    return Blocks::balanced(channel_sets, whole.size, element).of(whole, channel_set);
  }
  /// What the channels of a set hold together, if each holds that.
  [[nodiscard]] Bytes of_channel_set(Bytes of_channel) const { return of_channel * count / channel_sets; }
  /// The payload of one slot of a channel's buffer.
  [[nodiscard]] Bytes slot() const;
  [[nodiscard]] ChannelUse use(PathType path_type) const;

  GpuProtocol protocol;
  Routes routes;
  int count = 1;
  int threads = 0;
  int channel_sets = 1;
  /// For each channel set of a rank: how many messages it may send before the rest are merged.
  std::int64_t most_messages = 0;
};

/// One of the distinct routes. It enters each node at a GPU beside its adapter, and visits all others.
class Route {
 public:
  Route(const Shape& shape, const Routes& routes, int number);

  [[nodiscard]] int node_of(int rank) const { return placement_->group_of(Rank{rank}); }
  [[nodiscard]] int gpus_on(int node) const { return static_cast<int>(placement_->members(node).size()); }
  /// The rank at a place of a node, counted from where the route enters; and the inverse.
  [[nodiscard]] int rank_at(int node, int place) const;
  [[nodiscard]] int place_of(int rank) const;
  /// The same for the ring through all nodes. A position may be up to a turn out of range.
  [[nodiscard]] int rank_in_ring(int position) const;
  [[nodiscard]] int position_in_ring(int rank) const {
    return static_cast<int>(placement_->starts()[node_of(rank)]) + place_of(rank);
  }
  /// Of a hop to the GPU at which the route enters a node, or from that.
  [[nodiscard]] PathType path_type_in() const { return is_alone_on_node_ ? PathType::Direct : PathType::ReceiversRail; }
  [[nodiscard]] PathType path_type_out() const { return is_alone_on_node_ ? PathType::Direct : PathType::SendersRail; }

 private:
  /// Among the node's ranks.
  [[nodiscard]] int entry_of(int node) const;

  const Placement* placement_;
  int number_;
  int distinct_;
  bool is_alone_on_node_;
  bool is_permutation_;
};

/// The start of the call's kernel.
[[nodiscard]] Step launch(const Shape& shape, Scheme scheme, GpuProtocol protocol);
/// Runs one direction of a channel set beside the others.
[[nodiscard]] Steps on_channel_set(const Shape& shape, int channel_set, Steps steps);
[[nodiscard]] Step send_on_channel(Region data, Rank to, ChannelUse use);

}  // namespace collsim::nccl
