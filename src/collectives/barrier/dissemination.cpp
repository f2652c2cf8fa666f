// In round k every rank signals the rank 2^k after it, and hears from the one 2^k before.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::barrier_dissemination {
namespace {

Steps steps(Call call) {
  for (int distance = 1; distance < call.ranks; distance *= 2) {
    co_yield step::exchange(step::nothing, call.peer(call.rank + distance), step::nothing,
                            call.peer(call.rank - distance));
  }
}

Cost cost(const Shape& shape) { return messages(ceil_log2(shape.ranks), no_bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "dissemination",
          .offers = {{.collective = Collective::Barrier,
                      .openmpi_number = 4,
                      .openmpi_name = "bruck",
                      .mpich_name = "dissemination",
                      .intel_number = 1}},
          .formula = "Lα",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::barrier_dissemination
