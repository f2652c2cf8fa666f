// A root that is not its node's leader first broadcasts on its own node. The leaders then broadcast among themselves,
// and last on their nodes. This is MPICH's composition beta.

#include "collectives/common/by_node.hpp"

namespace collsim::algorithms::bcast_two_level_root_first {
namespace {

using enum Locality;

Steps steps(Call call) {
  const bool goes_first = !call.communicator->is_leader(Node, call.root) &&
                          call.placement->locality(Rank{call.rank}, Rank{call.root}) <= Node;
  if (goes_first) co_yield perform(call.part(by_node::on_root_node(call), {}, call.output));
  if (call.is_leader(Node)) co_yield perform(call.part(by_node::among_lowest_ranks(call), {}, call.output));
  if (!goes_first) co_yield perform(call.part(call.on(call.group(Node)), {}, call.output));
}

std::vector<Shape> parts(const Shape& shape) {
  if (shape.nodes() == 1) return {by_node::on_root_node(shape)};
  std::vector<Shape> all{by_node::among_lowest_ranks(shape), shape.on(shape.communicator->largest_group(Node))};
  if (!shape.communicator->is_leader(Node, shape.root)) all.insert(all.begin(), by_node::on_root_node(shape));
  return all;
}

}  // namespace

Algorithm describe() {
  return {.name = "two-level-root-first",
          .offers = {{.collective = Collective::Bcast}},
          .formula = "bcast among nodes + up to 2 bcasts on a node",
          .steps = steps,
          .parts = parts,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::bcast_two_level_root_first
