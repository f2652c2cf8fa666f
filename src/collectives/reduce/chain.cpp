// Segments are summed along `fanout` chains of consecutive ranks that end at the root.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::reduce_chain {
namespace {

Steps steps(Call call) { return reduce_up_tree(call, chain_place(call.from_root(), call.ranks, call.tuning.fanout)); }

Cost cost(const Shape& shape) { return chain_cost(shape, shape.tuning.fanout); }

}  // namespace

Algorithm describe() {
  return {.name = "chain",
          .offers = {{.collective = Collective::Reduce, .openmpi_number = 2, .openmpi_name = "chain"}},
          .formula = "(cs + ⌈(P-1)/c⌉ - 1)(α + n(β+γ)/s)",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true, .fanout = true},
          .defaults = {.fanout = 4}};
}

}  // namespace collsim::algorithms::reduce_chain
