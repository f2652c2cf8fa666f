// The running sum passes from each rank to the next.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::scan_linear {
namespace {

Steps steps(Call call) {
  const bool inclusive = call.collective == Collective::Scan;
  const bool is_last = call.rank == call.ranks - 1;
  const Region before = inclusive ? call.scratch(0, call.bytes) : call.output;
  Region running = call.input;
  if (call.rank > 0) {
    running = inclusive ? call.output : call.scratch(0, call.bytes);
    co_yield step::receive(before, call.peer(call.rank - 1));
    if (inclusive || !is_last) co_yield step::reduce(before, call.input, running);
  } else if (inclusive) {
    co_yield step::copy(call.input, call.output);
  }
  if (!is_last) co_yield step::send(running, call.peer(call.rank + 1));
}

Cost cost(const Shape& shape) {
  const int sums = shape.ranks - (shape.collective == Collective::Scan ? 1 : 2);
  return messages(shape.ranks - 1, shape.bytes) + reductions(sums, shape.bytes);
}

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Scan, .openmpi_number = 1, .openmpi_name = "linear"},
                     {.collective = Collective::Exscan, .openmpi_number = 1, .openmpi_name = "linear"}},
          .formula = "(P-1)(α + nβ + nγ)",
          .steps = steps,
          .cost = cost,
          .keeps_order = true};
}

}  // namespace collsim::algorithms::scan_linear
