// Segments are summed along one chain through all ranks.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::reduce_pipeline {
namespace {

Steps steps(Call call) { return reduce_up_tree(call, chain_place(call.from_root(), call.ranks, 1)); }

Cost cost(const Shape& shape) { return chain_cost(shape, 1); }

}  // namespace

Algorithm describe() {
  return {.name = "pipeline",
          .offers = {{.collective = Collective::Reduce, .openmpi_number = 3, .openmpi_name = "pipeline"}},
          .formula = "(P+s-2)(α + n(β+γ)/s)",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true}};
}

}  // namespace collsim::algorithms::reduce_pipeline
