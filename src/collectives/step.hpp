#pragma once

#include <cstdint>
#include <functional>

#include "core/units.hpp"
#include "platform/node/protocols.hpp"

namespace collsim {

class Steps;

/// A rank's buffers. Further scratch buffers follow the first.
enum class Buffer : std::uint8_t { Input, Output, FirstScratch };

/// A range of one buffer.
struct Region {
  Buffer buffer = Buffer::Input;
  Bytes offset;
  Bytes size;

  [[nodiscard]] Region part(Bytes start, Bytes length) const {
    return {.buffer = buffer, .offset = offset + start, .size = length};
  }
  [[nodiscard]] Region first(Bytes length) const { return part(no_bytes, length); }
  [[nodiscard]] Region after(Bytes length) const { return part(length, size - length); }
  [[nodiscard]] bool empty() const { return size == no_bytes; }
  bool operator==(const Region&) const = default;
};

/// A copy that rearranges blocks: for each i below `count`, block from(i) of the source goes to block to(i).
struct Shuffle {
  Bytes block;
  int count = 0;
  std::function<int(int)> from = std::identity();
  std::function<int(int)> to = std::identity();
};

/// Keeps the messages of one communicator from matching those of another.
enum class Context : std::uint32_t { World = 0 };
/// Keeps the posted messages of one call apart from those of other calls that the rank has in flight.
enum class RequestId : std::uint16_t { None = 0 };

/// Where some time of a rank counts, and how many times.
struct Lap {
  std::uint16_t phase = 0;
  float weight = 1;
};

/// One thing that a rank does. Messages between two ranks in one context match in the order in which they are posted,
/// and a receive has exactly the size of its send. A wait is for the posted messages of its own request.
struct Step {
  enum class Kind : std::uint8_t {
    Send,
    Receive,
    /// Posts the receive, sends, then waits for the receive.
    Exchange,
    PostSend,
    PostReceive,
    /// For the oldest posted message of that kind that has not been waited for.
    WaitSend,
    WaitReceive,
    /// For whichever of those two ends first.
    WaitEither,
    WaitSends,
    /// For all receives in order, then all sends.
    WaitAll,
    Copy,
    Reduce,
    /// Keeps the rank busy for `duration`.
    Compute,
    /// The same, but in the MPI library.
    Overhead,
    /// From now on, the calls of the rank have buffers of `source.size` on its node. Some of that stays in the cache.
    UseBuffers,
    /// Offers `branch` to run beside the rank's further steps. If whoever plays them leaves it there, it runs in place.
    Fork,
    /// Waits for all branches.
    Join,
    /// Starts `branch` as the non-blocking call `request`. If `synchronous`, the rank goes on only once that has come
    /// to its first AwaitLibrary.
    StartCall,
    WaitCall,
    /// Between these two, the rank is in an MPI call.
    EnterLibrary,
    LeaveLibrary,
    /// Holds a non-blocking call until its rank is in an MPI call.
    AwaitLibrary,
    // The rest belong to timing methods.
    StartClock,
    StopClock,
    /// Counts the time since the clock started, or since the last such step, for `lap`. The clock runs on.
    EndLap,
    /// Counts a finished call, and holds the rank while it is too many calls ahead of the slowest.
    EndCall,
  };

  Kind kind = Kind::WaitAll;
  /// A send that ends only once it is received, whatever its size.
  bool synchronous = false;
  /// Of a send or a receive, and of a wait for such. A reduction with `ToSwitches` is the switches' work.
  Medium medium = Medium::Transport;
  /// Of a send: an earlier call of the rank has left a receive posted.
  bool expects_data = false;
  /// Of a StartCall: it runs after the earlier ones that have its `context`.
  bool is_on_stream = false;
  /// Set by whoever plays a WaitEither.
  mutable bool send_ended = false;
  /// An algorithm leaves these two to the Steps that it runs in.
  mutable RequestId request = RequestId::None;
  mutable Context context = Context::World;
  Rank to{};
  Rank from{};
  Weight weight;
  /// What is sent or copied, or the left operand.
  Region source;
  /// Where the received, copied or reduced data goes.
  Region target;
  /// The right operand.
  Region operand;
  const Shuffle* shuffle = nullptr;
  Seconds duration;
  Lap lap;
  /// Of a send from a GPU.
  ChannelUse channel;
  Steps* branch = nullptr;

  [[nodiscard]] bool sends() const { return kind == Kind::Send || kind == Kind::Exchange || kind == Kind::PostSend; }
  [[nodiscard]] bool receives() const {
    return kind == Kind::Receive || kind == Kind::Exchange || kind == Kind::PostReceive;
  }
  /// Whether it sends, receives or waits.
  [[nodiscard]] bool concerns_messages() const { return kind <= Kind::WaitAll; }
  [[nodiscard]] Delivery delivery() const {
    return {.medium = medium, .is_blocking = kind != Kind::PostSend, .weight = weight, .channel = channel};
  }
  [[nodiscard]] Bytes copied() const { return shuffle != nullptr ? shuffle->block * shuffle->count : source.size; }
};

/// The words that algorithms are written in.
namespace step {

inline Step send(Region data, Rank to) { return {.kind = Step::Kind::Send, .to = to, .source = data}; }
inline Step send_synchronously(Region data, Rank to) {
  return {.kind = Step::Kind::Send, .synchronous = true, .to = to, .source = data};
}
inline Step receive(Region into, Rank from) { return {.kind = Step::Kind::Receive, .from = from, .target = into}; }
inline Step exchange(Region data, Rank to, Region into, Rank from) {
  return {.kind = Step::Kind::Exchange, .to = to, .from = from, .source = data, .target = into};
}
inline Step post_send(Region data, Rank to) { return {.kind = Step::Kind::PostSend, .to = to, .source = data}; }
inline Step post_receive(Region into, Rank from) {
  return {.kind = Step::Kind::PostReceive, .from = from, .target = into};
}
inline Step wait_send() { return {.kind = Step::Kind::WaitSend}; }
inline Step wait_receive() { return {.kind = Step::Kind::WaitReceive}; }
inline Step wait_sends() { return {.kind = Step::Kind::WaitSends}; }
inline Step wait_all() { return {.kind = Step::Kind::WaitAll}; }
inline Step copy(Region data, Region into) { return {.kind = Step::Kind::Copy, .source = data, .target = into}; }
inline Step copy(Region data, Region into, const Shuffle& shuffle) {
  return {.kind = Step::Kind::Copy, .source = data, .target = into, .shuffle = &shuffle};
}
/// into = left op right. `into` may be either operand.
inline Step reduce(Region left, Region right, Region into) {
  return {.kind = Step::Kind::Reduce, .source = left, .target = into, .operand = right};
}
/// Adds `theirs` to `mine`, on the side that rank order asks for.
inline Step accumulate(Region mine, Region theirs, bool theirs_come_first) {
  return theirs_come_first ? reduce(theirs, mine, mine) : reduce(mine, theirs, mine);
}

/// The same step, but not through the library's transport.
inline Step through(Medium medium, Step step) {
  step.medium = medium;
  return step;
}

inline Step weighted(Weight weight, Step step) {
  step.weight = weight;
  return step;
}

inline Step compute(Seconds duration) { return {.kind = Step::Kind::Compute, .duration = duration}; }

inline Step overhead(Seconds duration) { return {.kind = Step::Kind::Overhead, .duration = duration}; }

inline Step use_buffers(Bytes on_node) { return {.kind = Step::Kind::UseBuffers, .source = {.size = on_node}}; }
/// Counts the rank's time since its last lap for that phase.
inline Step end_lap(std::uint16_t phase, double weight = 1) {
  return {.kind = Step::Kind::EndLap, .lap = {.phase = phase, .weight = static_cast<float>(weight)}};
}

inline constexpr Step join{.kind = Step::Kind::Join};

inline constexpr Step start_clock{.kind = Step::Kind::StartClock};
inline constexpr Step stop_clock{.kind = Step::Kind::StopClock};

/// The payload of a message that only signals.
inline constexpr Region nothing{};

}  // namespace step
}  // namespace collsim
