// The root hands the message to its node's leader, which broadcasts it among the leaders; each then broadcasts it on
// its node.

#include "collectives/choice.hpp"

namespace collsim::algorithms::bcast_two_level {
namespace {

Shape among_leaders(const Shape& shape) {
  return shape.among(shape.placement->node_count(), shape.placement->group_of(Rank{shape.root}));
}

Steps steps(Call call) {
  const Rank root{call.root};
  const Rank leader = call.placement->leaders()[call.placement->group_of(root)];
  if (root != leader && Rank{call.rank} == root) co_yield step::send(call.output, leader);
  if (root != leader && Rank{call.rank} == leader) co_yield step::receive(call.output, root);
  if (call.is_leader()) co_yield perform(call.part_among_leaders(among_leaders(call), {}, call.output));
  co_yield perform(call.part_on_node(call.on_one_node(call.node_size()), {}, call.output));
}

Cost handover(const Shape& shape) {
  return shape.placement->position_of(Rank{shape.root}) == 0 ? Cost{} : messages(1, shape.bytes).as_bound();
}

std::vector<Shape> parts(const Shape& shape) {
  return {among_leaders(shape), shape.on_one_node(shape.placement->most_ranks_per_node())};
}

}  // namespace

Algorithm describe() {
  return {.name = two_level,
          .offers = {{Collective::Bcast, 0, "", "smp", 4}},
          .formula = "bcast among nodes + bcast on a node",
          .steps = steps,
          .cost = handover,
          .parts = parts};
}

}  // namespace collsim::algorithms::bcast_two_level
