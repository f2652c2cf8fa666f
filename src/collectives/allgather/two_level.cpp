// A gather to each node's leader, an allgather of the nodes' blocks among the leaders, and a broadcast of everything
// on each node.

#include "collectives/common/by_node.hpp"

namespace collsim::algorithms::allgather_two_level {
namespace {

using enum Locality;

Shape gather_on(const Communicator& node, const Shape& shape) {
  return shape.as(Collective::Gather, shape.bytes).on(node);
}

Shape among_leaders(const Shape& shape) {
  const Partition& nodes = shape.communicator->groups(Node);
  const Blocks blocks = Blocks::listed(nodes.starts(), shape.bytes, nodes.largest_size());
  return shape.on(shape.communicator->leaders(Node))
      .as(blocks.are_equal() ? Collective::Allgather : Collective::Allgatherv, blocks);
}

Shape bcast_on(const Communicator& node, const Shape& shape) {
  return shape.as(Collective::Bcast, shape.total()).on(node);
}

Steps steps(Call call) {
  const Partition& nodes = call.communicator->groups(Node);
  const Communicator& node = call.group(Node);
  const Region of_node = call.scratch(0, call.bytes * node.size());
  co_yield perform(call.part(gather_on(node, call), call.input, of_node));
  if (call.is_leader(Node)) {
    const Region in_node_order = nodes.is_consecutive() ? call.output : call.scratch(1, call.total());
    co_yield perform(call.part(among_leaders(call), of_node, in_node_order));
    const Shuffle into_rank_order{.block = call.bytes, .count = call.ranks, .from = by_node::places(nodes)};
    if (!nodes.is_consecutive()) co_yield step::copy(in_node_order, call.output, into_rank_order);
  }
  co_yield perform(call.part(bcast_on(node, call), {}, call.output));
}

std::vector<Shape> parts(const Shape& shape) {
  const Communicator& node = shape.communicator->largest_group(Node);
  return {gather_on(node, shape), among_leaders(shape), bcast_on(node, shape)};
}

}  // namespace

Algorithm describe() {
  return {.name = "two-level",
          .offers = {{.collective = Collective::Allgather}},
          .formula = "gather on a node + allgather among nodes + bcast on a node",
          .steps = steps,
          .parts = parts,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::allgather_two_level
