// Every node but the root's reduces to its leader. The leaders reduce to the leader of the root's node, and that
// node reduces last, to the root.

#include "collectives/choice.hpp"

namespace collsim::algorithms::reduce_two_level {
namespace {

Shape among_leaders(const Shape& shape) {
  return shape.among(shape.placement->node_count(), shape.placement->group_of(Rank{shape.root}));
}

Shape on_root_node(const Shape& shape) {
  const Rank root{shape.root};
  const int node_size = static_cast<int>(shape.placement->members(shape.placement->group_of(root)).size());
  return shape.on_one_node(node_size, shape.placement->position_of(root));
}

Steps steps(Call call) {
  const Region sum = call.scratch(0, call.bytes);
  if (call.placement->group_of(Rank{call.rank}) != call.placement->group_of(Rank{call.root})) {
    co_yield perform(call.part_on_node(call.on_one_node(call.node_size()), call.input, sum));
    if (call.is_leader()) co_yield perform(call.part_among_leaders(among_leaders(call), sum, {}));
    co_return;
  }
  if (call.is_leader()) co_yield perform(call.part_among_leaders(among_leaders(call), call.input, sum));
  co_yield perform(call.part_on_node(on_root_node(call), call.is_leader() ? sum : call.input, call.output));
}

std::vector<Shape> parts(const Shape& shape) {
  const int others = shape.placement->node_count() > 1 ? shape.placement->most_ranks_per_node() : 1;
  return {shape.on_one_node(others), among_leaders(shape), on_root_node(shape)};
}

}  // namespace

Algorithm describe() {
  return {.name = two_level,
          .offers = {{Collective::Reduce, 0, "", "smp", 4}},
          .formula = "2 reduces on a node + reduce among nodes",
          .steps = steps,
          .parts = parts};
}

}  // namespace collsim::algorithms::reduce_two_level
