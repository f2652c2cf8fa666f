// A reduce to each node's leader, an allreduce among the leaders, and a broadcast on each node.

#include "collectives/choice.hpp"

namespace collsim::algorithms::allreduce_two_level {
namespace {

Shape on_node(const Shape& shape, Collective collective, int node_size) {
  return shape.as(collective, shape.bytes).on_one_node(node_size);
}

Steps steps(Call call) {
  const Region node_sum = call.scratch(0, call.bytes);
  co_yield perform(call.part_on_node(on_node(call, Collective::Reduce, call.node_size()), call.input, node_sum));
  if (call.is_leader())
    co_yield perform(call.part_among_leaders(call.among(call.placement->node_count()), node_sum, call.output));
  co_yield perform(call.part_on_node(on_node(call, Collective::Bcast, call.node_size()), {}, call.output));
}

std::vector<Shape> parts(const Shape& shape) {
  const int node_size = shape.placement->most_ranks_per_node();
  return {on_node(shape, Collective::Reduce, node_size), shape.among(shape.placement->node_count()),
          on_node(shape, Collective::Bcast, node_size)};
}

}  // namespace

Algorithm describe() {
  return {.name = two_level,
          .offers = {{Collective::Allreduce, 0, "", "smp", 4}},
          .formula = "reduce on a node + allreduce among nodes + bcast on a node",
          .steps = steps,
          .parts = parts};
}

}  // namespace collsim::algorithms::allreduce_two_level
