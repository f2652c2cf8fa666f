// The leaders broadcast the first piece among themselves. Then each node broadcasts one piece while its leader receives
// the next. The leaders are the ranks with the root's position on their nodes.

#include "collectives/common/han.hpp"

namespace collsim::algorithms::bcast_han {
namespace {

using enum Collective;

Steps steps(Call call) {
  const han::Pipeline pipeline(call);
  co_yield pipeline.bcast_up(0);
  for (std::int64_t piece = 0; piece < pipeline.pieces(); ++piece)
    co_yield han::overlap(pipeline.ibcast_up(piece + 1), pipeline.bcast_low(piece));
}

Cost cost(const Shape& shape) {
  return han::cost_of_nonblocking_up(shape, Bcast, 1) + han::cost_of_later_low(shape, Bcast);
}

std::vector<Shape> parts(const Shape& shape) { return {han::first_up(shape, Bcast), han::first_low(shape, Bcast)}; }

}  // namespace

Algorithm describe() {
  return {.name = "han",
          .offers = {{.collective = Bcast}},
          .formula = "s(bcast among nodes + bcast on a node)",
          .steps = steps,
          .cost = cost,
          .parts = parts,
          .parameters = {.segment = true},
          .defaults = han::defaults,
          .too_small = by_node::has_unequal_nodes,
          .too_small_when = by_node::unequal_nodes,
          .fallback = "binomial",
          .levels = {Locality::Node}};
}

}  // namespace collsim::algorithms::bcast_han
