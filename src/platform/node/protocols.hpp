#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/units.hpp"
#include "platform/node/gpu_spec.hpp"

namespace collsim {

/// What carries a message. All but the first are for the algorithms that bypass the library's transport.
enum class Medium : std::uint8_t {
  Transport,
  /// The receiver reads a buffer that the ranks of a node share, once the sender has raised a flag.
  SharedMemory,
  /// From a node up into the switches that reduce, and from those down to a node. One rank stands in for the switches:
  /// it receives the former and sends the latter, and its own cable carries neither.
  ToSwitches,
  FromSwitches
};

/// Which links a message takes.
enum class PathType : std::uint8_t {
  /// From the sender's adapter to the receiver's.
  Direct,
  /// Split over several adapters at each end.
  Rails,
  /// Only the sender's cable or NVLink, or only the receiver's; see Medium.
  ToSwitches,
  FromSwitches,
  /// Between GPUs: both nodes use the adapter of the sender's number, or of the receiver's.
  SendersRail,
  ReceiversRail,
  /// The same, after a hop over NVLink to the GPU beside that adapter (PXN).
  Relayed
};

/// How a GPU's message follows the work of its channels. All but a slice flow while that goes on.
enum class Pace : std::uint8_t {
  Slice,
  /// It stands for many slices of a pipeline.
  MergedSlices,
  Streamed,
  /// Streamed through the small buffers of point-to-point calls.
  Send
};

/// What a channel moves at a time of a point-to-point send.
[[nodiscard]] constexpr Bytes chunk_of_sends(bool is_inside_node) { return (is_inside_node ? 512 : 128) * KiB; }

/// How a GPU sends a message.
struct ChannelUse {
  /// It stands for this many equal messages, each of which waits for the one before.
  std::uint16_t repeats = 1;
  /// Twice the channels whose threads move it. 0 if it costs them nothing.
  std::uint8_t half_channels = 0;
  /// Of each channel.
  std::uint8_t warps = 0;
  /// If NVSwitch reduces or multicasts it: how many GPUs head a share, or 1 if the one whose link it takes heads none.
  std::uint8_t multicast_heads = 0;
  GpuProtocol protocol = GpuProtocol::Simple;
  PathType path_type = PathType::Direct;
  Pace pace = Pace::Slice;
};

/// What a posted message stands for in a thinned all-to-all.
struct Weight {
  std::uint16_t messages = 1;
  /// How many of those its rank would have sent before it.
  std::uint16_t earlier = 0;

  bool operator==(const Weight&) const = default;
};

/// How a rank hands a message over.
struct Delivery {
  Medium medium = Medium::Transport;
  /// MPI_Send or MPI_Sendrecv, and not MPI_Isend.
  bool is_blocking = false;
  /// How many peers the rank has sent to in turn, up to this one; 0 if its last send went to the same.
  int peers_in_turn = 0;
  /// It follows straight on another posted send.
  bool is_in_stream = false;
  /// The rank expects data meanwhile.
  bool is_duplex = false;
  Weight weight;
  ChannelUse channel;
};

/// How an MPI library moves messages inside a node, or between nodes. The defaults are the plain protocols: an eager
/// message is copied at both ends, and a rendezvous moves once, over one adapter.
struct Protocols {
  /// Smaller messages are sent eagerly.
  Bytes eager_below;
  /// The same for blocking sends, where that is more.
  Bytes blocking_eager_below;
  /// Whether that limit drops to the size from which a rendezvous is faster.
  bool is_eager_only_while_faster = false;
  /// The sender copies no eager message below the first size, or from the second up.
  Bytes inline_below;
  Bytes zero_copy_from{std::numeric_limits<std::int64_t>::max()};
  /// An eager message goes in fragments of this size, so its copies overlap with its transfer. 0: in one piece.
  Bytes fragment;
  /// Otherwise a rendezvous is copied into a shared buffer, and out again.
  bool single_copy = true;
  /// The most adapters over which a rendezvous is split, and the least size from which it is.
  int rails = 1;
  Bytes split_from;
  /// The lists over which posted receives are spread by their source. 0: one for each source.
  int match_queues = 0;
  /// Inside a node: the most queues of other ranks that a receiver polls.
  int polled_peers = std::numeric_limits<int>::max();

  [[nodiscard]] Bytes eager_limit(bool is_blocking) const {
    return is_blocking ? std::max(eager_below, blocking_eager_below) : eager_below;
  }
};

/// All that the engines know about an MPI library, apart from its algorithms.
struct LibraryTransport {
  Protocols intra_node;
  Protocols inter_node;
  /// Each rank is a GPU, and the protocols above are not used.
  bool is_on_gpus = false;

  [[nodiscard]] Bytes largest_eager_limit() const {
    return std::max(intra_node.eager_limit(true), inter_node.eager_limit(true));
  }
};

}  // namespace collsim
