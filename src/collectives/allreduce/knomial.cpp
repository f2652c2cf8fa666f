// A reduce up a k-nomial tree to rank 0, then a broadcast down the same tree.

#include <array>
#include "collectives/choice.hpp"
#include "collectives/registry.hpp"

namespace collsim::algorithms::allreduce_knomial {
namespace {

constexpr std::array halves{Collective::Reduce, Collective::Bcast};

Choice tree_for(Collective half, const Shape& shape) {
  return {.algorithm = &find_algorithm(half, "knomial"), .tuning = shape.tuning};
}

Steps steps(Call call) {
  for (const Collective half : halves)
    co_yield perform(tree_for(half, call), call.part(call.as(half, call.bytes), call.input, call.output));
}

Cost cost(const Shape& shape) {
  Cost sum;
  for (const Collective half : halves) sum += cost_of(tree_for(half, shape), shape.as(half, shape.bytes));
  return sum;
}

}  // namespace

Algorithm describe() {
  return {.name = "knomial",
          .offers = {{.collective = Collective::Allreduce, .intel_number = 9}},
          .formula = "(k-1)⌈log_k P⌉(2α + 2nβ + nγ)",
          .steps = steps,
          .cost = cost,
          .parameters = {.radix = true},
          .defaults = {.radix = 4}};
}

}  // namespace collsim::algorithms::allreduce_knomial
