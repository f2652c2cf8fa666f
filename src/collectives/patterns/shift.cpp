// Every rank sends to the next and receives from the one before, at the same time. On two ranks that is a PingPing.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::patterns_shift {
namespace {

Steps steps(Call call) {
  co_yield step::exchange(call.input, call.peer(call.rank + 1), call.output, call.peer(call.rank - 1));
}

Cost cost(const Shape& shape) { return messages(1, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "shift",
          .offers = {{.collective = Collective::PingPing}, {.collective = Collective::Sendrecv}},
          .formula = "α + nβ",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::patterns_shift
