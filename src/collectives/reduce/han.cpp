// Each node reduces one piece to its leader while the leaders reduce the piece before. The leaders are the ranks with
// the root's position on their nodes.

#include "collectives/common/han.hpp"

namespace collsim::algorithms::reduce_han {
namespace {

using enum Collective;

Steps steps(Call call) {
  const han::Pipeline pipeline(call);
  for (std::int64_t piece = -1; piece < pipeline.pieces(); ++piece)
    co_yield han::overlap(pipeline.ireduce_up(piece), pipeline.reduce_low(piece + 1));
}

Cost cost(const Shape& shape) {
  return han::cost_of_later_low(shape, Reduce) + han::cost_of_nonblocking_up(shape, Reduce, 0);
}

std::vector<Shape> parts(const Shape& shape) { return {han::first_low(shape, Reduce)}; }

}  // namespace

Algorithm describe() {
  return {.name = "han",
          .offers = {{.collective = Reduce}},
          .formula = "s(reduce on a node + reduce among nodes)",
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

}  // namespace collsim::algorithms::reduce_han
