// In round k the 2^k ranks that have the message send it 2^k further on. The last round, with half of all messages,
// goes the farthest. This is Open MPI's tree.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::bcast_binomial {
namespace {

Steps steps(Call call) { return bcast_down_tree(call, doubling_place(call.from_root(), call.ranks), call.output); }

}  // namespace

Algorithm describe() {
  return {.name = "binomial",
          .offers = {{.collective = Collective::Bcast, .openmpi_number = 6, .openmpi_name = "binomial"}},
          .formula = "sL(α + nβ/s)",
          .steps = steps,
          .cost = binomial_tree_cost,
          .parameters = {.segment = true}};
}

}  // namespace collsim::algorithms::bcast_binomial
