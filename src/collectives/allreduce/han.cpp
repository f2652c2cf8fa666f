// A pipeline of four stages: a reduce on each node, a reduce among the leaders, a broadcast among them, and a broadcast
// on each node. No allreduce runs among the leaders, however small the data.

#include "collectives/common/han.hpp"

namespace collsim::algorithms::allreduce_han {
namespace {

using enum Collective;

Steps steps(Call call) {
  const han::Pipeline pipeline(call);
  for (std::int64_t piece = -3; piece < pipeline.pieces(); ++piece) {
    co_yield han::overlap(one_after_the_other(pipeline.ibcast_up(piece + 1), pipeline.ireduce_up(piece + 2)),
                          one_after_the_other(pipeline.reduce_low(piece + 3), pipeline.bcast_low(piece)));
  }
}

Cost cost(const Shape& shape) {
  return han::cost_of_later_low(shape, Reduce) + han::cost_of_nonblocking_up(shape, Reduce, 0) +
         han::cost_of_nonblocking_up(shape, Bcast, 0) + han::cost_of_later_low(shape, Bcast);
}

std::vector<Shape> parts(const Shape& shape) { return {han::first_low(shape, Reduce), han::first_low(shape, Bcast)}; }

}  // namespace

Algorithm describe() {
  return {.name = "han",
          .offers = {{.collective = Allreduce}},
          .formula = "s(reduce and bcast on a node + reduce and bcast among nodes)",
          .steps = steps,
          .cost = cost,
          .parts = parts,
          .parameters = {.segment = true},
          .defaults = han::defaults,
          .levels = {Locality::Node}};
}

}  // namespace collsim::algorithms::allreduce_han
