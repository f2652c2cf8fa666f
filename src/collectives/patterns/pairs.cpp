// OSU's tests of many pairs. With P ranks, rank r of the first half runs the two-rank test with rank r + P/2, and all
// pairs do so at once. If P is odd, the last rank has no partner and idles.

#include <array>

#include "collectives/algorithm.hpp"
#include "collectives/choice.hpp"

namespace collsim::algorithms::patterns_pairs {
namespace {

Shape one_pair(const Shape& shape) {
  Shape pair = shape.among(2);
  pair.collective = shape.collective == Collective::OsuMultiLatency ? Collective::OsuLatency : Collective::OsuBandwidth;
  return pair;
}

Steps steps(Call call) {
  const int pairs = call.ranks / 2;
  if (call.rank == 2 * pairs) co_return;
  const std::array<Rank, 2> members{call.peer(call.rank % pairs), call.peer(call.rank % pairs + pairs)};
  Call pair = call.part(one_pair(call), call.input, call.output);
  pair.rank = call.rank / pairs;
  pair.members = members.data();
  co_yield perform(pair);
}

std::vector<Shape> parts(const Shape& shape) { return {one_pair(shape)}; }

}  // namespace

Algorithm describe() {
  return {.name = "pairs",
          .offers = {{.collective = Collective::OsuMultiLatency}, {.collective = Collective::OsuMultiBandwidth}},
          .formula = "that of one pair",
          .steps = steps,
          .parts = parts};
}

}  // namespace collsim::algorithms::patterns_pairs
