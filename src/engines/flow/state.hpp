#pragma once

#include <vector>

#include "engines/flow/agenda.hpp"
#include "engines/flow/messages.hpp"

namespace collsim::flow {

/// The messages of one request that a rank has posted, and not yet waited for.
struct Posted {
  MessageList<&Message::next_sent> sends;
  MessageList<&Message::next_received> receives;
};

/// Each rank has a clock of its own, and runs ahead of the simulation until it needs a message that has not arrived.
/// Nothing that it does in between depends on other ranks, so overheads and reductions cost no events.
struct alignas(64) RankState {
  Agenda agenda;
  Seconds now;
  /// Outside any request.
  Posted posted;
  /// Its current move, and what that still waits for.
  Step::Kind doing = Step::Kind::Compute;
  RequestId request = RequestId::None;
  MessageId own_send = MessageId::None;
  MessageId own_receive = MessageId::None;
  std::int32_t calls_ended = 0;
  bool is_clocked = false;
  bool has_finished = false;
  /// It sleeps until the simulation reaches its own clock.
  bool is_catching_up = false;
  /// Its latest send has filled a slot of a channel's buffer.
  bool has_filled_slot = false;
};

static_assert(sizeof(RankState) == 64, "one cache line");

struct Stopwatch {
  Seconds started;
  Seconds total;
  std::size_t laps = 0;
};

/// Who has ended one call of a benchmark's loop, and who is held back until all have.
struct CallGate {
  int ended = 0;
  Seconds last_end;
  std::vector<Rank> held;
};

inline constexpr Rank in_no_order{-1};

/// A message is ready to flow or, with none, a rank goes on.
struct Event {
  MessageId message = MessageId::None;
  union {
    BundleId bundle;
    Rank rank;
  };
  /// Its two ends, if it has to wait for earlier messages between them.
  Rank from = in_no_order;
  Rank to{};
  double wire_bytes = 0;
};

}  // namespace collsim::flow
