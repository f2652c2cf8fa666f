// The root receives every vector in turn, from the last rank down, and adds each on the left.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::reduce_linear {
namespace {

Steps steps(Call call) {
  if (call.rank != call.root) {
    co_yield step::send(call.input, call.peer(call.root));
    co_return;
  }
  const int last = call.ranks - 1;
  co_yield last == call.root ? step::copy(call.input, call.output) : step::receive(call.output, call.peer(last));
  for (int other = last - 1; other >= 0; --other) {
    const Region theirs = other == call.root ? call.input : call.scratch(0, call.bytes);
    if (other != call.root) co_yield step::receive(theirs, call.peer(other));
    co_yield step::reduce(theirs, call.output, call.output);
  }
}

Cost cost(const Shape& shape) { return reduced_messages(shape.ranks - 1, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Reduce, .openmpi_number = 1, .openmpi_name = "linear"}},
          .formula = "(P-1)(α + nβ + nγ)",
          .steps = steps,
          .cost = cost,
          .keeps_order = true};
}

}  // namespace collsim::algorithms::reduce_linear
