// Every rank reports to rank 0, which then releases them one by one.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::barrier_linear {
namespace {

Steps steps(Call call) {
  if (call.rank > 0) {
    co_yield step::send(step::nothing, call.peer(0));
    co_yield step::receive(step::nothing, call.peer(0));
    co_return;
  }
  for (int other = 1; other < call.ranks; ++other) co_yield step::post_receive(step::nothing, call.peer(other));
  co_yield step::wait_all();
  for (int other = 1; other < call.ranks; ++other) co_yield step::send(step::nothing, call.peer(other));
}

Cost cost(const Shape& shape) { return messages(2 * std::int64_t{shape.ranks - 1}, no_bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Barrier, .openmpi_number = 1, .openmpi_name = "linear"}},
          .formula = "2(P-1)α",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::barrier_linear
