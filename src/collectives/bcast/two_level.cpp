// The root hands the message to its node's leader, which broadcasts it among the leaders; each then broadcasts it on
// its node.

#include "collectives/common/by_node.hpp"

namespace collsim::algorithms::bcast_two_level {
namespace {

using enum Locality;

Steps steps(Call call) {
  const int leader = static_cast<int>(call.placement->leaders()[call.placement->group_of(Rank{call.root})]);
  if (call.root != leader && call.rank == call.root) co_yield step::send(call.output, call.peer(leader));
  if (call.root != leader && call.rank == leader) co_yield step::receive(call.output, call.peer(call.root));
  if (call.is_leader(Node)) co_yield perform(call.part(by_node::among_lowest_ranks(call), {}, call.output));
  co_yield perform(call.part(call.on(call.group(Node)), {}, call.output));
}

Cost handover(const Shape& shape) {
  return shape.communicator->is_leader(Node, shape.root) ? Cost{} : messages(1, shape.bytes).as_bound();
}

std::vector<Shape> parts(const Shape& shape) {
  return {by_node::among_lowest_ranks(shape), shape.on(shape.communicator->largest_group(Node))};
}

}  // namespace

Algorithm describe() {
  return {.name = "two-level",
          .offers = {{.collective = Collective::Bcast, .mpich_name = "smp", .intel_number = 4}},
          .formula = "bcast among nodes + bcast on a node",
          .steps = steps,
          .cost = handover,
          .parts = parts,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::bcast_two_level
