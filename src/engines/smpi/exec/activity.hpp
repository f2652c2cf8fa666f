#pragma once

#include <optional>
#include "programs/runtime/send_history.hpp"

namespace collsim::smpi::exec {

/// What a rank has in flight, as far as the cost of its next message depends on that. A program of collsim's own shows
/// the same in its steps.
class Activity {
 public:
  [[nodiscard]] static Activity& of(Rank rank);

  /// Also lets the platform's noise pass.
  [[nodiscard]] Delivery begin_send(Rank to, Bytes size, bool is_blocking);
  void begin_receive();
  void end_receive();
  void begin_wait();
  void begin_collective(Bytes working_set);
  void end_collective(Bytes working_set) { in_collectives_ -= working_set; }

 private:
  void use(Bytes working_set);

  SendHistory history_;
  int open_receives_ = 0;
  std::uint64_t sends_ = 0;
  Bytes in_collectives_;
  std::optional<Bytes> working_set_;
};

}  // namespace collsim::smpi::exec
