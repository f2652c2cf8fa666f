// A gather to a leader on each node, then a gather of the nodes' blocks to the root.

#include "collectives/common/by_node.hpp"

namespace collsim::algorithms::gather_two_level {
namespace {

Steps steps(Call call) {
  const Region of_node = call.scratch(0, call.bytes * call.placement->most_ranks_per_node());
  co_yield perform(call.part(by_node::on_node(call, call.rank), call.input, of_node));
  if (!by_node::is_leader(call)) co_return;
  const bool reorders = call.rank == call.root && !call.is_placed_by_blocks();
  const Region all = reorders ? call.scratch(1, call.total()) : call.output;
  co_yield perform(call.part(by_node::among_leaders(call), of_node, all));
  const Shuffle into_rank_order{.block = call.bytes, .count = call.ranks, .from = by_node::places(*call.placement)};
  if (reorders) co_yield step::copy(all, call.output, into_rank_order);
}

std::vector<Shape> parts(const Shape& shape) { return {by_node::on_root_node(shape), by_node::among_leaders(shape)}; }

}  // namespace

Algorithm describe() {
  return {.name = "two-level",
          .offers = {{.collective = Collective::Gather, .intel_number = 2}},
          .formula = "gather on a node + gather among nodes",
          .steps = steps,
          .parts = parts,
          .too_small = by_node::has_unequal_nodes,
          .too_small_when = by_node::unequal_nodes,
          .fallback = "binomial",
          .levels = {Locality::Node}};
}

}  // namespace collsim::algorithms::gather_two_level
