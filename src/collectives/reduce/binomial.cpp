// Segments are summed up a binomial tree: neighbours first, then ranks at distances 2, 4, and so on.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::reduce_binomial {
namespace {

Steps steps(Call call) { return reduce_up_tree(call, binomial_place(call.from_root(), call.ranks)); }

}  // namespace

Algorithm describe() {
  return {.name = "binomial",
          .offers = {{.collective = Collective::Reduce,
                      .openmpi_number = 5,
                      .openmpi_name = "binomial",
                      .mpich_name = "binomial",
                      .intel_number = 2}},
          .formula = "sL(α + n(β+γ)/s)",
          .steps = steps,
          .cost = binomial_tree_cost,
          .parameters = {.segment = true}};
}

}  // namespace collsim::algorithms::reduce_binomial
