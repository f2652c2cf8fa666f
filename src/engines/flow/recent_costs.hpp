#pragma once

#include <array>

#include "engines/flow/agenda.hpp"

namespace collsim::flow {

/// Most messages cost what an earlier one did: one of the same size, sent as far and in the same manner.
class RecentCosts {
 public:
  explicit RecentCosts(const Machine& machine) : machine_(machine), are_ranks_alike_(machine.are_ranks_alike()) {}

  struct Entry {
    /// Negative if the cost holds for no other message.
    Bytes size{-1};
    Weight weight;
    MessageCost cost;
    double wire_bytes = 0;
  };

  /// Valid until the next call.
  const Entry& of(Rank from, const Move& move) {
    std::size_t slot = index(machine_.locality(from, move.to));
    for (const bool flag : {move.kind != Step::Kind::PostSend, move.is_new_peer, move.misses_connection,
                            move.is_in_stream, move.is_duplex})
      slot = 2 * slot + static_cast<std::size_t>(flag);
    Entry& entry = entries_[slot];
    if (entry.size != move.sent || entry.weight != move.weight_sent() || move.medium != Medium::Transport) {
      entry.size = are_ranks_alike_ && move.medium == Medium::Transport ? move.sent : Bytes(-1);
      entry.weight = move.weight_sent();
      entry.cost = machine_.cost(move.sent, from, move.to, move.delivery());
      entry.wire_bytes = entry.cost.wire_bytes_of_copies(move.sent);
    }
    return entry;
  }

 private:
  static constexpr std::size_t manners = 32;

  const Machine& machine_;
  bool are_ranks_alike_;
  std::array<Entry, manners * locality_count> entries_;
};

}  // namespace collsim::flow
