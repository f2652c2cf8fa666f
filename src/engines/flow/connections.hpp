#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "engines/flow/pair_table.hpp"
#include "engines/flow/pool.hpp"

namespace collsim::flow {

enum class ConnectionId : std::int32_t { None = -1 };

/// One channel's buffer between two GPUs. It has a few slots, and its sender stops while all are full.
class Connections {
 public:
  /// Fills a slot with the message.
  ConnectionId fill(Pair pair, MessageId message) {
    const ConnectionId* known = ids_.find(pair);
    const ConnectionId id = known != nullptr ? *known : (ids_.add(pair) = connections_.take());
    ++connections_[id].filled;
    if (index(message) >= of_message_.size()) of_message_.resize(2 * index(message) + 1);
    return of_message_[index(message)] = id;
  }
  [[nodiscard]] ConnectionId of(MessageId message) const { return of_message_[index(message)]; }

  /// When a message that is ready by then may start: not before the one in the slot before it.
  Seconds in_turn(MessageId message, Seconds ready) {
    Seconds& latest = connections_[of(message)].latest_start;
    return latest = std::max(ready, latest + instant);
  }

  /// Since when the next slot is free. Absent if it is not, and `empty` then returns the sender.
  std::optional<Seconds> free_since(ConnectionId id, Rank sender) {
    Connection& connection = connections_[id];
    if (connection.filled - connection.emptied < slots) return connection.emptied_at[connection.filled % slots];
    connection.waiting = sender;
    return std::nullopt;
  }
  std::optional<Rank> empty(MessageId message, Seconds time) {
    Connection& connection = connections_[of(message)];
    connection.emptied_at[connection.emptied++ % slots] = time;
    return std::exchange(connection.waiting, std::nullopt);
  }

 private:
  static constexpr std::int64_t slots = 8;

  struct Connection {
    std::int64_t filled = 0;
    std::int64_t emptied = 0;
    std::array<Seconds, slots> emptied_at;
    Seconds latest_start;
    std::optional<Rank> waiting;
  };

  PairTable<ConnectionId> ids_;
  Pool<ConnectionId, Connection> connections_;
  std::vector<ConnectionId> of_message_;
};

}  // namespace collsim::flow
