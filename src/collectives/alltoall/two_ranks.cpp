// Two ranks swap blocks: the one round of a pairwise exchange.

#include "collectives/choice.hpp"
#include "collectives/common/direct.hpp"

namespace collsim::algorithms::alltoall_two_ranks {
namespace {

Steps steps(Call call) { return perform("pairwise", call); }

}  // namespace

Algorithm describe() {
  return {.name = "two-ranks",
          .offers = {{.collective = Collective::Alltoall, .openmpi_number = 5, .openmpi_name = "two_proc"}},
          .formula = "α + mβ",
          .steps = steps,
          .cost = one_block_per_peer_cost,
          .rank_counts = RankCounts::Two};
}

}  // namespace collsim::algorithms::alltoall_two_ranks
