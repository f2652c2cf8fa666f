// A binomial tree widened to `radix`: in each round a rank that has the message sends it to radix - 1 others.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::bcast_knomial {
namespace {

Steps steps(Call call) {
  return bcast_down_tree(call, knomial_place(call.from_root(), call.ranks, call.tuning.radix), call.output);
}

}  // namespace

Algorithm describe() {
  return {
      .name = "knomial",
      .offers = {{.collective = Collective::Bcast, .openmpi_number = 7, .openmpi_name = "knomial", .intel_number = 8}},
      .formula = "s(k-1)⌈log_k P⌉(α + nβ/s)",
      .steps = steps,
      .cost = knomial_tree_cost,
      .parameters = {.segment = true, .radix = true},
      .defaults = {.radix = 4}};
}

}  // namespace collsim::algorithms::bcast_knomial
