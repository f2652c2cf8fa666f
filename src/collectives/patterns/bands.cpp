// IMB's Uniband and Biband. With P ranks, rank r of the first half posts a window of 64 messages to rank r + P/2, which
// in Biband posts as many back. It then acknowledges with one byte. The time shown is that of one message.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::patterns_bands {
namespace {

constexpr Bytes acknowledgement{1};

Steps steps(Call call) {
  const int pairs = call.ranks / 2;
  if (call.rank == 2 * pairs) co_return;
  const bool both_ways = call.collective == Collective::Biband;
  const bool is_first = call.rank < pairs;
  const Rank other = call.peer(is_first ? call.rank + pairs : call.rank - pairs);
  for (int nth = 0; nth < osu_window && (both_ways || !is_first); ++nth)
    co_yield step::post_receive(call.output, other);
  for (int nth = 0; nth < osu_window && (both_ways || is_first); ++nth) co_yield step::post_send(call.input, other);
  co_yield step::wait_all();
  const Region reply = call.scratch(0, acknowledgement);
  co_yield is_first ? step::receive(reply, other) : step::send(reply, other);
}

Cost cost(const Shape& shape) { return messages(osu_window, shape.bytes) + messages(1, acknowledgement); }

}  // namespace

Algorithm describe() {
  return {.name = "bands",
          .offers = {{.collective = Collective::Uniband}, {.collective = Collective::Biband}},
          .formula = "α + nβ + (α + β)/64, per message",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::patterns_bands
