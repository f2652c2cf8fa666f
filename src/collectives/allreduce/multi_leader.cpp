// Each node reduces and scatters the vector over its ranks. Every rank then allreduces its slice with its counterparts
// on the other nodes, and each node gathers the slices again. So all cores and adapters work, and no byte leaves a node
// twice.

#include "collectives/common/by_node.hpp"

namespace collsim::algorithms::allreduce_multi_leader {
namespace {

using enum Locality;

Shape on_node(const Shape& shape, Collective collective, int rank) {
  const Communicator& node = shape.communicator->split(Node, rank);
  return shape.on(node).as(collective, Blocks::balanced(node.size(), shape.bytes, shape.element));
}

Shape across_nodes(const Shape& shape, int rank) {
  const Bytes slice =
      on_node(shape, Collective::ReduceScatter, rank).blocks.size(shape.placement->position_of(Rank{rank}));
  return shape.as(Collective::Allreduce, slice).on(shape.communicator->across(Node, rank));
}

Steps steps(Call call) {
  const Shape across = across_nodes(call, call.rank);
  const Region of_node = call.scratch(0, across.bytes);
  const Region of_all = call.scratch(1, across.bytes);
  co_yield perform(call.part(on_node(call, Collective::ReduceScatter, call.rank), call.input, of_node));
  co_yield perform(call.part(across, of_node, of_all));
  co_yield perform(call.part(on_node(call, Collective::Allgatherv, call.rank), of_all, call.output));
}

std::vector<Shape> parts(const Shape& shape) {
  return {on_node(shape, Collective::ReduceScatter, 0), across_nodes(shape, 0),
          on_node(shape, Collective::Allgatherv, 0)};
}

}  // namespace

Algorithm describe() {
  return {.name = "multi-leader",
          .offers = {{.collective = Collective::Allreduce}},
          .formula = "reduce_scatter on a node + allreduce of a slice among nodes + allgatherv on a node",
          .steps = steps,
          .parts = parts,
          .too_small = by_node::has_unequal_nodes,
          .too_small_when = by_node::unequal_nodes,
          .fallback = "rabenseifner-mpich",
          .levels = {Node}};
}

}  // namespace collsim::algorithms::allreduce_multi_leader
