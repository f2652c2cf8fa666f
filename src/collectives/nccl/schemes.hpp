#pragma once

#include <absl/container/inlined_vector.h>
#include <optional>

#include "collectives/nccl/channels.hpp"

// The steps of NCCL's algorithms, and their costs in Hockney's model. Each has a file of its own.
namespace collsim::nccl {

[[nodiscard]] Steps ring_steps(Call call, GpuProtocol protocol);
[[nodiscard]] Cost ring_cost(const Shape& shape, GpuProtocol protocol);

[[nodiscard]] Steps chain_steps(Call call, GpuProtocol protocol);
[[nodiscard]] Cost chain_cost(const Shape& shape, GpuProtocol protocol);

/// Of the allreduces but Ring.
[[nodiscard]] Steps tree_steps(Call call, Scheme scheme, GpuProtocol protocol);
[[nodiscard]] Cost tree_cost(const Shape& shape, Scheme scheme, GpuProtocol protocol);

/// NVLS for an allgather or a reduce-scatter.
[[nodiscard]] Steps multicast_steps(Call call);
[[nodiscard]] Cost multicast_cost(const Shape& shape);

[[nodiscard]] Steps pat_steps(Call call);
[[nodiscard]] Cost pat_cost(const Shape& shape);

[[nodiscard]] Steps point_to_point_steps(Call call, bool uses_pxn);
/// Posts the call's input to one rank.
[[nodiscard]] Step single_send(const Call& call, int to);
[[nodiscard]] Cost point_to_point_cost(const Shape& shape);

// Chunks that flow up a tree of GPUs, being summed, and down it, being copied. A chain is such a tree too.

struct Neighbour {
  Rank rank{};
  /// For a send to it.
  ChannelUse use;
};

/// One rank's neighbours in the tree of a channel set.
struct TreeSeat {
  std::optional<Neighbour> parent;
  absl::InlinedVector<Neighbour, 3> children;
};

enum class Passes : std::uint8_t { Up, Down, UpThenDown, BothAtOnce };

/// `chunk` is that of one channel.
[[nodiscard]] Steps pipeline(Call call, Channels channels, int channel_set, TreeSeat seat, Bytes chunk, Passes passes);

}  // namespace collsim::nccl
