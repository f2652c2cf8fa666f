// Ranks signal partners at distances 1, 2, 4, and so on. A rank beyond the largest power of two reports to one below
// it, and is released by that rank at the end.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::barrier_recursive_doubling {
namespace {

Steps steps(Call call) {
  const int players = floor_power_of_two(call.ranks);
  if (call.rank >= players) {
    const Rank deputy = call.peer(call.rank - players);
    co_yield step::exchange(step::nothing, deputy, step::nothing, deputy);
    co_return;
  }
  const int extra = call.rank + players;
  if (extra < call.ranks) co_yield step::receive(step::nothing, call.peer(extra));
  for (int distance = 1; distance < players; distance *= 2) {
    const Rank partner = call.peer(call.rank ^ distance);
    co_yield step::exchange(step::nothing, partner, step::nothing, partner);
  }
  if (extra < call.ranks) co_yield step::send_synchronously(step::nothing, call.peer(extra));
}

Cost cost(const Shape& shape) {
  return messages(floor_log2(shape.ranks) + (is_power_of_two(shape.ranks) ? 0 : 2), no_bytes);
}

}  // namespace

Algorithm describe() {
  return {.name = "recursive-doubling",
          .offers = {{.collective = Collective::Barrier,
                      .openmpi_number = 3,
                      .openmpi_name = "recursive_doubling",
                      .intel_number = 2}},
          .formula = "Lα; folded, (F+2)α",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::barrier_recursive_doubling
