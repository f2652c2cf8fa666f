#pragma once

#include <utility>

#include "collectives/step.hpp"

namespace collsim {

/// What a rank's earlier steps mean for the cost of its next send.
class SendHistory {
 public:
  /// Takes each of the rank's steps in turn. The result is of use only if the step sends.
  Delivery note(const Step& step) {
    using enum Step::Kind;
    Delivery delivery = step.delivery();
    if (step.medium != Medium::Transport) return delivery;
    if (step.sends()) {
      delivery.is_new_peer = std::exchange(last_peer_, step.to) != step.to && has_sent_;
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
    return delivery;
  }

 private:
  Rank last_peer_{};
  bool has_sent_ : 1 = false;
  bool is_in_stream_ : 1 = false;
  bool expects_data_ : 1 = false;
};

}  // namespace collsim
