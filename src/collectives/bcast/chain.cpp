// The root feeds `fanout` chains of consecutive ranks, segment by segment.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::bcast_chain {
namespace {

Steps steps(Call call) {
  return bcast_down_tree(call, chain_place(call.from_root(), call.ranks, call.tuning.fanout), call.output);
}

Cost cost(const Shape& shape) { return chain_cost(shape, shape.tuning.fanout); }

}  // namespace

Algorithm describe() {
  return {.name = "chain",
          .offers = {{.collective = Collective::Bcast, .openmpi_number = 2, .openmpi_name = "chain"}},
          .formula = "(cs + ⌈(P-1)/c⌉ - 1)(α + nβ/s)",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true, .fanout = true},
          .defaults = {.fanout = 4}};
}

}  // namespace collsim::algorithms::bcast_chain
