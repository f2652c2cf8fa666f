// A linear reduce to rank 0, then a linear broadcast.

#include "collectives/choice.hpp"

namespace collsim::algorithms::allreduce_linear {
namespace {

Steps steps(Call call) {
  co_yield perform("linear", call.part(call.as(Collective::Reduce, call.bytes), call.input, call.output));
  co_yield perform("linear", call.part(call.as(Collective::Bcast, call.bytes), {}, call.output));
}

Cost cost(const Shape& shape) {
  return reduced_messages(shape.ranks - 1, shape.bytes) + messages(shape.ranks - 1, shape.bytes);
}

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Allreduce, .openmpi_number = 1, .openmpi_name = "basic_linear"}},
          .formula = "(P-1)(2α + 2nβ + nγ)",
          .steps = steps,
          .cost = cost,
          .keeps_order = true};
}

}  // namespace collsim::algorithms::allreduce_linear
