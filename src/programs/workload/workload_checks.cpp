#include "programs/workload/workload_checks.hpp"
#include <map>
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_pairs_in_transfers = 1 << 23;

bool has_all_ranks_of(const WorkloadEntry& entry, const WorkloadEntry& other) {
  return !entry.ranks || entry.ranks == other.ranks ||
         (other.ranks && std::ranges::includes(*entry.ranks, *other.ranks));
}

}  // namespace

void require_matching_waits(const WorkloadScript& script) {
  std::map<RequestId, const WorkloadEntry*> in_flight;
  const auto name_of = [&](RequestId request) { return quote(script.request_names[index(request) - 1]); };
  for (const WorkloadTurn turn : script.order) {
    const WorkloadEntry& entry = script.entries[turn.entry];
    if (entry.starts != RequestId::None && !in_flight.emplace(entry.starts, &entry).second)
      throw InputError("{}: {} starts again before a step has waited for it", entry.place, name_of(entry.starts));
    for (const RequestId request : entry.waits_for) {
      if (!in_flight.contains(request))
        throw InputError("{}: {} has been waited for already, and has not started again", entry.place,
                         name_of(request));
      if (!has_all_ranks_of(entry, *in_flight.extract(request).mapped()))
        throw InputError("{}: every rank that starts {} must wait for it here", entry.place, name_of(request));
    }
  }
  for (const auto& [request, entry] : in_flight)
    throw InputError("{}: no later step waits for {}; add one with that name under 'wait'", entry->place,
                     name_of(request));
}

void require_matching_transfers(const WorkloadScript& script, int ranks) {
  struct Balance {
    int sent = 0;
    int received = 0;
    const WorkloadEntry* first = nullptr;
  };
  std::map<std::tuple<int, int, Bytes>, Balance> balances;
  for (const WorkloadEntry& entry : script.entries) {
    if (!entry.transfer || !entry.operation) continue;
    const bool is_send = entry.transfer->is_send;
    for (int nth = 0; nth < (entry.ranks ? std::ssize(*entry.ranks) : ranks); ++nth) {
      const int rank = entry.ranks ? (*entry.ranks)[nth] : nth;
      for (const int peer : entry.transfer->peers_of(rank, ranks)) {
        Balance& balance = balances
                               .try_emplace({is_send ? rank : peer, is_send ? peer : rank, entry.operation->bytes},
                                            Balance{.first = &entry})
                               .first->second;
        (is_send ? balance.sent : balance.received) += entry.calls;
      }
      if (balances.size() > most_pairs_in_transfers)
        throw InputError("{}: the sends and receives join more than the limit of {} pairs of ranks; use a collective",
                         entry.place, most_pairs_in_transfers);
    }
  }
  for (const auto& [message, balance] : balances) {
    const auto [from, to, size] = message;
    if (balance.sent != balance.received) {
      throw InputError("{}: rank {} sends {} of {} to rank {}, which receives {} of that size from it{}",
                       balance.first->place, from, counted(balance.sent, "message"), format_size(size), to,
                       balance.received, balance.sent < balance.received ? ". That is a deadlock" : "");
    }
  }
}

}  // namespace collsim
