// Every rank sends to both of its neighbours on the ring, and receives from both.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::patterns_both_neighbors {
namespace {

Steps steps(Call call) {
  const Rank left = call.peer(call.rank - 1);
  const Rank right = call.peer(call.rank + 1);
  co_yield step::post_send(call.input, right);
  co_yield step::post_send(call.input, left);
  co_yield step::receive(call.output.first(call.bytes), left);
  co_yield step::receive(call.output.after(call.bytes), right);
  co_yield step::wait_all();
}

Cost cost(const Shape& shape) { return messages(2, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "both-neighbors",
          .offers = {{.collective = Collective::Exchange}},
          .formula = "2(α + nβ)",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::patterns_both_neighbors
