// A barrier on each node, one among the nodes' leaders, and a one-byte broadcast on each node as the release.

#include "collectives/choice.hpp"

namespace collsim::algorithms::barrier_two_level {
namespace {

Shape release(const Shape& shape, int node_size) {
  return shape.as(Collective::Bcast, Bytes(1)).on_one_node(node_size);
}

Steps steps(Call call) {
  co_yield perform(call.part_on_node(call.on_one_node(call.node_size()), {}, {}));
  if (call.is_leader()) co_yield perform(call.part_among_leaders(call.among(call.placement->node_count()), {}, {}));
  co_yield perform(call.part_on_node(release(call, call.node_size()), {}, call.scratch(0, Bytes(1))));
}

std::vector<Shape> parts(const Shape& shape) {
  const int node_size = shape.placement->most_ranks_per_node();
  return {shape.on_one_node(node_size), shape.among(shape.placement->node_count()), release(shape, node_size)};
}

}  // namespace

Algorithm describe() {
  return {.name = two_level,
          .offers = {{Collective::Barrier, 0, "", "smp", 3}},
          .formula = "barrier on a node + barrier among nodes + bcast on a node",
          .steps = steps,
          .parts = parts};
}

}  // namespace collsim::algorithms::barrier_two_level
