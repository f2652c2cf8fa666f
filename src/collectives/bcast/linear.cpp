// The root sends the whole message to every other rank: a flat tree.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::bcast_linear {
namespace {

Steps steps(Call call) {
  if (call.rank != call.root) {
    co_yield step::receive(call.output, call.peer(call.root));
    co_return;
  }
  for (int other = 0; other < call.ranks; ++other) {
    if (other != call.root) co_yield step::post_send(call.output, call.peer(other));
  }
  co_yield step::wait_all();
}

Cost cost(const Shape& shape) { return messages(shape.ranks - 1, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Bcast, .openmpi_number = 1, .openmpi_name = "basic_linear"}},
          .formula = "(P-1)(α + nβ)",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::bcast_linear
