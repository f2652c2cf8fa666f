#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/units.hpp"
#include "platform/node/protocols.hpp"

namespace collsim {

/// Every message carries this much beside its payload, as in SMPI.
inline constexpr Bytes envelope{16};

/// The software costs of messages from a given size up.
struct SizeClass {
  Bytes from;
  Seconds send_overhead;
  Seconds receive_overhead;
  /// Latency apart from switches and cables.
  Seconds latency;
  /// What a rendezvous adds before its data moves.
  Seconds handshake;
  /// How fast an eager message is copied into the sender's buffer, and out of the receiver's.
  Rate eager_copy_in = unlimited;
  Rate eager_copy_out = unlimited;
  /// The share of the bandwidth that a message takes which carries payload.
  double efficiency = 1;
  /// What each message takes of a link beside that. It stands for the limit on an adapter's message rate.
  Bytes header;
};

/// What one message costs, apart from its route.
struct MessageCost {
  /// The sender is busy for this long before the message is posted.
  Seconds send_overhead;
  /// The receiver is busy for this long after an eager message has arrived.
  Seconds receive_overhead;
  /// What its copy takes beyond that. The receiver does this while the fragments arrive, as far as it waits for them.
  Seconds overlapped_copy;
  Seconds latency;
  double efficiency = 1;
  Bytes header;
  bool eager = false;
  /// Its bytes wait for those of the earlier messages between the same two ranks.
  bool in_order = false;
  /// A GPU's channel sends it, through a buffer of a few slots.
  bool is_on_channel = false;
  PathType path_type = PathType::Direct;
  /// The sender, or a GPU's channel, stays busy for this long after the message is posted.
  Seconds busy_after;
  /// It stands for so many messages on the links.
  int copies = 1;

  /// For a receiver that has waited so long for an eager message.
  [[nodiscard]] Seconds busy_receiving(Seconds waited) const {
    return receive_overhead + std::max(Seconds(0), overlapped_copy - waited);
  }
  /// What one message takes of each link.
  [[nodiscard]] double wire_bytes(Bytes size) const { return (size + envelope).real() / efficiency + header.real(); }
  [[nodiscard]] double wire_bytes_of_copies(Bytes size) const { return copies * wire_bytes(size); }
};

/// One way for messages to travel: inside a node, or between nodes.
struct Transport {
  /// From 0 bytes, and then from each larger size, ascending.
  SizeClass smallest;
  std::vector<SizeClass> by_size;
  /// Overrides the library's limit.
  std::optional<Bytes> eager_below;
  /// What a send takes longer unless it is in a stream, whose messages share that work.
  Seconds lone_send_overhead;

  /// `wire` is the rate of the transfer that fragments overlap with.
  [[nodiscard]] MessageCost cost(Bytes size, const Protocols& protocols, Delivery delivery = {},
                                 Rate wire = unlimited) const {
    const SizeClass* found = &smallest;
    for (const SizeClass& larger : by_size) found = larger.from <= size ? &larger : found;
    const Seconds send_overhead = found->send_overhead + (delivery.is_in_stream ? Seconds(0) : lone_send_overhead);
    if (size < protocols.eager_limit(delivery.is_blocking)) {
      // After the first fragment, a copy only shows by as much as it is slower than the transfer.
      const auto copy_time = [&](Rate rate) {
        if (protocols.fragment == no_bytes || size <= protocols.fragment) return size / rate;
        return std::max(protocols.fragment / rate, size / rate - (size - protocols.fragment) / wire);
      };
      const bool copies_in = size >= protocols.inline_below && size < protocols.zero_copy_from;
      return {.send_overhead = send_overhead + (copies_in ? copy_time(found->eager_copy_in) : Seconds(0)),
              .receive_overhead = found->receive_overhead + copy_time(found->eager_copy_out),
              .overlapped_copy = size / found->eager_copy_out - copy_time(found->eager_copy_out),
              .latency = found->latency,
              .efficiency = found->efficiency,
              .header = found->header,
              .eager = true};
    }
    // SMPI charges a receive overhead to eager messages only, so a rendezvous pays it as latency.
    return {.send_overhead = send_overhead,
            .receive_overhead = Seconds(0),
            .latency = found->latency + found->handshake + found->receive_overhead,
            .efficiency = protocols.single_copy ? found->efficiency : found->efficiency / 2,
            .header = found->header,
            .eager = false};
  }
};

}  // namespace collsim
