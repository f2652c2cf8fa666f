// Every node but the root's reduces to its leader. The leaders reduce to the leader of the root's node, and that
// node reduces last, to the root.

#include "collectives/common/by_node.hpp"

namespace collsim::algorithms::reduce_two_level {
namespace {

using enum Locality;

Steps steps(Call call) {
  const Region sum = call.scratch(0, call.bytes);
  const bool is_leader = call.is_leader(Node);
  if (call.placement->locality(Rank{call.rank}, Rank{call.root}) > Node) {
    co_yield perform(call.part(call.on(call.group(Node)), call.input, sum));
    if (is_leader) co_yield perform(call.part(by_node::among_lowest_ranks(call), sum, {}));
    co_return;
  }
  if (is_leader) co_yield perform(call.part(by_node::among_lowest_ranks(call), call.input, sum));
  co_yield perform(call.part(by_node::on_root_node(call), is_leader ? sum : call.input, call.output));
}

std::vector<Shape> parts(const Shape& shape) {
  if (shape.nodes() == 1) return {by_node::on_root_node(shape)};
  return {shape.on(shape.communicator->largest_group(Node)), by_node::among_lowest_ranks(shape),
          by_node::on_root_node(shape)};
}

}  // namespace

Algorithm describe() {
  return {.name = "two-level",
          .offers = {{.collective = Collective::Reduce, .mpich_name = "smp", .intel_number = 4}},
          .formula = "2 reduces on a node + reduce among nodes",
          .steps = steps,
          .parts = parts,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::reduce_two_level
