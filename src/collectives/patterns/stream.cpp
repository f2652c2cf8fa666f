// Rank 0 posts a window of 64 messages, and rank 1 acknowledges them with 4 bytes. In the bidirectional test both
// send a window, with no acknowledgement. OSU reports the rate over the window, so the time shown is that of one
// message.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::patterns_stream {
namespace {

constexpr Bytes acknowledgement{4};

Steps steps(Call call) {
  const bool both_ways = call.collective == Collective::OsuBibandwidth;
  const Rank other = call.peer(1 - call.rank);
  for (int nth = 0; nth < osu_window && (both_ways || call.rank == 1); ++nth)
    co_yield step::post_receive(call.output, other);
  for (int nth = 0; nth < osu_window && (both_ways || call.rank == 0); ++nth)
    co_yield step::post_send(call.input, other);
  co_yield step::wait_all();
  const Region reply = call.scratch(0, acknowledgement);
  if (!both_ways) co_yield call.rank == 0 ? step::receive(reply, other) : step::send(reply, other);
}

Cost cost(const Shape& shape) {
  return messages(osu_window, shape.bytes) +
         messages(shape.collective == Collective::OsuBandwidth ? 1 : 0, acknowledgement);
}

}  // namespace

Algorithm describe() {
  return {.name = "stream",
          .offers = {{.collective = Collective::OsuBandwidth}, {.collective = Collective::OsuBibandwidth}},
          .formula = "α + nβ + (α + 4β)/64, per message",
          .steps = steps,
          .cost = cost,
          .rank_counts = RankCounts::Two};
}

}  // namespace collsim::algorithms::patterns_stream
