#pragma once

#include <cstdint>

#include "engines/flow/pool.hpp"
#include "platform/machine.hpp"

namespace collsim::flow {

enum class Activity : std::uint8_t { SendOverhead, ReceiveOverhead, Copy, Reduce, Compute, HeldBack };

struct Interval {
  Seconds from;
  Seconds until;

  [[nodiscard]] Seconds length() const { return until - from; }
};

/// A message as its sender posts it.
struct Sending {
  Rank from{};
  Rank to{};
  Bytes size;
  Seconds time;
  bool is_eager = false;
  bool is_clocked = false;
  MessageCost cost;
  Transit transit;
  /// The rank, or its branch.
  Rank sender{};
};

/// Is told what happens in a run. One rank's events come in its order of time, but ranks run ahead of each other. A
/// message's id is used again once both sides have waited for it.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void worked(Rank rank, Activity activity, Interval interval) = 0;
  virtual void sent(MessageId id, const Sending& sending) = 0;
  virtual void posted_receive(MessageId id, Rank rank, Seconds time) = 0;
  virtual void arrived(MessageId id, Seconds time) = 0;
  /// For a message that has now arrived. The interval is empty if it was there already.
  virtual void waited(Rank rank, MessageId id, Interval interval) = 0;
  virtual void switched_clock(Rank rank, bool is_running, Seconds time) = 0;
  /// A branch appears in the calls above as a rank of its own, with a number beyond those of the ranks.
  virtual void forked(Rank /*rank*/, Rank /*branch*/) {}
  virtual void ended(Rank /*rank*/, Rank /*branch*/, Seconds /*time*/) {}
  virtual void joined(Rank /*rank*/, Interval /*interval*/) {}
};

}  // namespace collsim::flow
