// Two ranks signal each other: the one round of a dissemination.

#include "collectives/choice.hpp"

namespace collsim::algorithms::barrier_two_ranks {
namespace {

Steps steps(Call call) { return perform("dissemination", call); }

Cost cost(const Shape& /*shape*/) { return messages(1, no_bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "two-ranks",
          .offers = {{.collective = Collective::Barrier, .openmpi_number = 5, .openmpi_name = "two_proc"}},
          .formula = "α",
          .steps = steps,
          .cost = cost,
          .rank_counts = RankCounts::Two};
}

}  // namespace collsim::algorithms::barrier_two_ranks
