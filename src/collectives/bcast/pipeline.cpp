// Segments flow down one chain through all ranks.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::bcast_pipeline {
namespace {

Steps steps(Call call) { return bcast_down_tree(call, chain_place(call.from_root(), call.ranks, 1), call.output); }

Cost cost(const Shape& shape) { return chain_cost(shape, 1); }

}  // namespace

Algorithm describe() {
  return {.name = "pipeline",
          .offers = {{.collective = Collective::Bcast, .openmpi_number = 3, .openmpi_name = "pipeline"}},
          .formula = "(P+s-2)(α + nβ/s)",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true}};
}

}  // namespace collsim::algorithms::bcast_pipeline
