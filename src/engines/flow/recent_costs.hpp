#pragma once

#include <array>

#include "engines/flow/agenda.hpp"

namespace collsim::flow {

/// Most messages cost what an earlier one did: one of the same size, sent as far and in the same manner.
class RecentCosts {
 public:
  explicit RecentCosts(const Machine& machine) : machine_(machine), are_ranks_alike_(machine.most_rails() == 1) {
    for (int rank = 0; rank < machine.placement().ranks(); ++rank)
      are_ranks_alike_ = are_ranks_alike_ && machine.compute_time(Seconds(1), Rank{rank}) == Seconds(1);
  }

  struct Entry {
    /// Negative if the cost holds for no other message.
    Bytes size{-1};
    MessageCost cost;
    double wire_bytes = 0;
  };

  /// Valid until the next call.
  const Entry& of(Rank from, const Move& move) {
    const Delivery delivery = move.delivery();
    std::size_t slot = index(machine_.locality(from, move.to));
    for (const bool flag : {delivery.is_blocking, delivery.is_new_peer, delivery.is_in_stream, delivery.is_duplex})
      slot = 2 * slot + static_cast<std::size_t>(flag);
    Entry& entry = entries_[slot];
    if (entry.size != move.sent || delivery.medium != Medium::Transport) {
      entry.size = are_ranks_alike_ && delivery.medium == Medium::Transport ? move.sent : Bytes(-1);
      entry.cost = machine_.cost(move.sent, from, move.to, delivery);
      entry.wire_bytes = entry.cost.wire_bytes(move.sent);
    }
    return entry;
  }

  const Entry& between_gpus(Rank from, const Move& move) {
    Entry& entry = entries_.front();
    entry.cost = machine_.cost_on_gpus(move.sent, from, move.to, move.channel);
    entry.wire_bytes = entry.cost.wire_bytes(move.sent);
    return entry;
  }

 private:
  static constexpr std::size_t manners = 16;

  const Machine& machine_;
  bool are_ranks_alike_;
  std::array<Entry, manners*(index(Locality::Fabric) + 1)> entries_;
};

}  // namespace collsim::flow
