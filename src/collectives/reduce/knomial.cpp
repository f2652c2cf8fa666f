// A binomial tree widened to `radix`: in each round a rank adds the sums of radix - 1 others, the nearest first.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::reduce_knomial {
namespace {

Steps steps(Call call) {
  TreePlace place = knomial_place(call.from_root(), call.ranks, call.tuning.radix);
  std::ranges::sort(place.children);
  return reduce_up_tree(call, std::move(place));
}

}  // namespace

Algorithm describe() {
  return {.name = "knomial",
          .offers = {{.collective = Collective::Reduce, .intel_number = 7}},
          .formula = "(k-1)⌈log_k P⌉(α + nβ + nγ)",
          .steps = steps,
          .cost = knomial_tree_cost,
          .parameters = {.radix = true},
          .defaults = {.radix = 4}};
}

}  // namespace collsim::algorithms::reduce_knomial
