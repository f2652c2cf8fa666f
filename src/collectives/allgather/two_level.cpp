// A gather to each node's leader, an allgather of the nodes' blocks among the leaders, and a broadcast of everything
// on each node.

#include "collectives/choice.hpp"

namespace collsim::algorithms::allgather_two_level {
namespace {

Shape gather_on_node(const Shape& shape, int node_size) {
  return shape.as(Collective::Gather, shape.bytes).on_one_node(node_size);
}

Shape among_leaders(const Shape& shape) {
  const Placement& placement = *shape.placement;
  const Blocks nodes = Blocks::listed(placement.starts(), shape.bytes, placement.most_ranks_per_node());
  return shape.among(placement.node_count())
      .as(nodes.are_equal() ? Collective::Allgather : Collective::Allgatherv, nodes);
}

Shape bcast_on_node(const Shape& shape, int node_size) {
  return shape.as(Collective::Bcast, shape.total()).on_one_node(node_size);
}

Steps steps(Call call) {
  const Placement& placement = *call.placement;
  const Region of_node = call.scratch(0, call.bytes * call.node_size());
  co_yield perform(call.part_on_node(gather_on_node(call, call.node_size()), call.input, of_node));
  if (call.is_leader()) {
    const Region by_node = placement.is_consecutive() ? call.output : call.scratch(1, call.total());
    co_yield perform(call.part_among_leaders(among_leaders(call), of_node, by_node));
    Shuffle into_rank_order{call.bytes, call.ranks};
    into_rank_order.from = [&placement](int rank) {
      return static_cast<int>(placement.starts()[placement.group_of(Rank{rank})]) + placement.position_of(Rank{rank});
    };
    if (!placement.is_consecutive()) co_yield step::copy(by_node, call.output, into_rank_order);
  }
  co_yield perform(call.part_on_node(bcast_on_node(call, call.node_size()), {}, call.output));
}

std::vector<Shape> parts(const Shape& shape) {
  const int node_size = shape.placement->most_ranks_per_node();
  return {gather_on_node(shape, node_size), among_leaders(shape), bcast_on_node(shape, node_size)};
}

}  // namespace

Algorithm describe() {
  return {.name = two_level,
          .offers = {{Collective::Allgather}},
          .formula = "gather on a node + allgather among nodes + bcast on a node",
          .steps = steps,
          .parts = parts};
}

}  // namespace collsim::algorithms::allgather_two_level
