// A scatter of the nodes' blocks to a leader on each node, then a scatter on each node.

#include "collectives/common/by_node.hpp"

namespace collsim::algorithms::scatter_two_level {
namespace {

Steps steps(Call call) {
  const Region of_node = call.scratch(0, call.bytes * call.placement->most_ranks_per_node());
  const bool reorders = call.rank == call.root && !call.is_placed_by_blocks();
  const Region all = reorders ? call.scratch(1, call.total()) : call.input;
  const Shuffle into_node_order{.block = call.bytes, .count = call.ranks, .to = by_node::places(*call.placement)};
  if (reorders) co_yield step::copy(call.input, all, into_node_order);
  if (by_node::is_leader(call)) co_yield perform(call.part(by_node::among_leaders(call), all, of_node));
  co_yield perform(call.part(by_node::on_node(call, call.rank), of_node, call.output));
}

std::vector<Shape> parts(const Shape& shape) { return {by_node::among_leaders(shape), by_node::on_root_node(shape)}; }

}  // namespace

Algorithm describe() {
  return {.name = "two-level",
          .offers = {{.collective = Collective::Scatter, .intel_number = 2}},
          .formula = "scatter among nodes + scatter on a node",
          .steps = steps,
          .parts = parts,
          .too_small = by_node::has_unequal_nodes,
          .too_small_when = by_node::unequal_nodes,
          .fallback = "binomial",
          .levels = {Locality::Node}};
}

}  // namespace collsim::algorithms::scatter_two_level
