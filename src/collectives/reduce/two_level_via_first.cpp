// Every node reduces to its leader, and the leaders reduce to rank 0, which sends the result on to the root. This is
// MPICH's composition alpha.

#include "collectives/choice.hpp"

namespace collsim::algorithms::reduce_two_level_via_first {
namespace {

using enum Locality;

Steps steps(Call call) {
  const Region node_sum = call.scratch(0, call.bytes);
  const Region sum = call.root == 0 ? call.output : call.scratch(1, call.bytes);
  co_yield perform(call.part(call.on(call.group(Node)), call.input, node_sum));
  if (call.is_leader(Node)) co_yield perform(call.part(call.on(call.communicator->leaders(Node)), node_sum, sum));
  if (call.root != 0 && call.rank == 0) co_yield step::send(sum, call.peer(call.root));
  if (call.root != 0 && call.rank == call.root) co_yield step::receive(call.output, call.peer(0));
}

Cost handover(const Shape& shape) { return shape.root == 0 ? Cost{} : messages(1, shape.bytes).as_bound(); }

std::vector<Shape> parts(const Shape& shape) {
  return {shape.on(shape.communicator->largest_group(Node)), shape.on(shape.communicator->leaders(Node))};
}

}  // namespace

Algorithm describe() {
  return {.name = "two-level-via-first",
          .offers = {{.collective = Collective::Reduce}},
          .formula = "reduce on a node + reduce among nodes + α + nβ",
          .steps = steps,
          .cost = handover,
          .parts = parts,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::reduce_two_level_via_first
