// Two ranks swap their blocks: the one round of a ring.

#include "collectives/choice.hpp"
#include "collectives/common/direct.hpp"

namespace collsim::algorithms::allgather_two_ranks {
namespace {

Steps steps(Call call) { return perform("ring", call); }

}  // namespace

Algorithm describe() {
  return {.name = "two-ranks",
          .offers = {{.collective = Collective::Allgather, .openmpi_number = 6, .openmpi_name = "two_proc"},
                     {.collective = Collective::Allgatherv, .openmpi_number = 5, .openmpi_name = "two_proc"}},
          .formula = "α + mβ",
          .steps = steps,
          .cost = one_block_per_peer_cost,
          .rank_counts = RankCounts::Two};
}

}  // namespace collsim::algorithms::allgather_two_ranks
