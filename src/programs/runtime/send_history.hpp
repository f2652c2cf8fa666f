#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "collectives/step.hpp"

namespace collsim {

inline constexpr int most_peers_counted = (1 << 13) - 1;

/// What a rank's earlier steps mean for the cost of its next send.
class SendHistory {
 public:
  /// Takes each of the rank's steps in turn. The result is of use only if the step sends.
  Delivery note(const Step& step) {
    using enum Step::Kind;
    Delivery delivery = step.delivery();
    if (step.medium != Medium::Transport) return delivery;
    if (step.sends()) {
      const std::uint16_t peer = tag_of(step.to);
      if (std::exchange(last_peer_, peer) != peer && has_sent_)
        delivery.peers_in_turn = count_peer(peer, step.weight.messages);
      delivery.is_in_stream = is_in_stream_;
      delivery.is_duplex = expects_data_ || step.expects_data || step.kind == Exchange;
      has_sent_ = true;
    }
    if (step.kind == PostReceive) {
      expects_data_ = true;
    } else if (step.concerns_messages()) {
      is_in_stream_ = step.kind == PostSend;
    }
    if (step.kind == WaitAll || step.kind == StartClock) expects_data_ = false;
    if (step.kind == StartClock) peers_ = 0;
    return delivery;
  }

 private:
  /// Every rank has a history in its one cache line, so a peer is known by 16 bits.
  static std::uint16_t tag_of(Rank peer) { return static_cast<std::uint16_t>(index(peer) % 65521); }

  /// The count starts again when the rank comes back to a peer, which Brent's cycle detection notices.
  int count_peer(std::uint16_t peer, int sends) {
    const unsigned count = peer == marked_peer_ ? 1 : std::min(peers_ + sends, most_peers_counted);
    if (count == 1 || std::bit_width(count) > std::bit_width(unsigned{peers_})) marked_peer_ = peer;
    peers_ = count & most_peers_counted;
    return peers_;
  }

  std::uint16_t last_peer_ = 0;
  std::uint16_t marked_peer_ = 0;
  std::uint16_t peers_ : 13 = 0;
  bool has_sent_ : 1 = false;
  bool is_in_stream_ : 1 = false;
  bool expects_data_ : 1 = false;
};

}  // namespace collsim
