// Rank 0 sends a message, and rank 1 sends one back. The benchmarks report half of that round trip.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::patterns_ping_pong {
namespace {

Steps steps(Call call) {
  const Rank other = call.peer(1 - call.rank);
  if (call.rank == 0) co_yield step::send(call.input, other);
  co_yield step::receive(call.output, other);
  if (call.rank == 1) co_yield step::send(call.input, other);
}

Cost cost(const Shape& shape) { return messages(2, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "ping-pong",
          .offers = {{.collective = Collective::PingPong}, {.collective = Collective::OsuLatency}},
          .formula = "α + nβ, one way",
          .steps = steps,
          .cost = cost,
          .rank_counts = RankCounts::Two};
}

}  // namespace collsim::algorithms::patterns_ping_pong
