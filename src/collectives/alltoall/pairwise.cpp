// In round k every rank sends to the rank k after it, and receives from the one k before.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::alltoall_pairwise {
namespace {

Steps steps(Call call) {
  const Mailboxes boxes(call);
  co_yield boxes.keep_own();
  for (const int shift : call.rounds(call.ranks - 1)) co_yield boxes.exchange(call.rank + shift, call.rank - shift);
}

}  // namespace

Algorithm describe() {
  return {.name = "pairwise",
          .offers = {{.collective = Collective::Alltoall, .openmpi_number = 2, .openmpi_name = "pairwise"},
                     {.collective = Collective::Alltoallv, .openmpi_number = 2, .openmpi_name = "pairwise"}},
          .formula = "(P-1)(α + mβ)",
          .steps = steps,
          .cost = one_block_per_peer_cost};
}

}  // namespace collsim::algorithms::alltoall_pairwise
