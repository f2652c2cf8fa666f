#pragma once

#include <absl/container/inlined_vector.h>

#include <optional>

#include "collectives/nccl/channels.hpp"

// Chunks that flow up a tree of GPUs, being summed, and down it, being copied. A chain is such a tree too.
namespace collsim::nccl {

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
