// A token goes round the ring twice: once to learn that all have arrived, and once to say so.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::barrier_double_ring {
namespace {

Steps steps(Call call) {
  const Rank left = call.peer(call.rank - 1);
  const Rank right = call.peer(call.rank + 1);
  for (int lap = 0; lap < 2; ++lap) {
    if (call.rank > 0) co_yield step::receive(step::nothing, left);
    co_yield lap == 0 ? step::send(step::nothing, right) : step::send_synchronously(step::nothing, right);
    if (call.rank == 0) co_yield step::receive(step::nothing, left);
  }
}

Cost cost(const Shape& shape) { return messages(2 * std::int64_t{shape.ranks}, no_bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "double-ring",
          .offers = {{.collective = Collective::Barrier, .openmpi_number = 2, .openmpi_name = "double_ring"}},
          .formula = "2Pα",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::barrier_double_ring
