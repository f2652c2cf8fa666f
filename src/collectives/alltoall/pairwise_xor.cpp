// In round k every rank swaps blocks with the rank whose number differs from its own by the bits of k. This is
// MPICH's pairwise exchange at a power of two.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::alltoall_pairwise_xor {
namespace {

Steps steps(Call call) {
  const Mailboxes boxes(call);
  co_yield boxes.keep_own();
  for (const int bits : call.rounds(call.ranks - 1)) co_yield boxes.exchange(call.rank ^ bits, call.rank ^ bits);
}

}  // namespace

Algorithm describe() {
  return {.name = "pairwise-xor",
          .offers = {{.collective = Collective::Alltoall, .mpich_name = "pairwise", .intel_number = 3}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost,
          .rank_counts = RankCounts::PowerOfTwo,
          .fallback = "pairwise"};
}

}  // namespace collsim::algorithms::alltoall_pairwise_xor
