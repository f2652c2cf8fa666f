// A barrier on each node, one among the nodes' leaders, and a one-byte broadcast on each node as the release.

#include "collectives/choice.hpp"

namespace collsim::algorithms::barrier_two_level {
namespace {

using enum Locality;

Shape release(const Shape& shape, const Communicator& node) { return shape.as(Collective::Bcast, Bytes(1)).on(node); }

Steps steps(Call call) {
  const Communicator& node = call.group(Node);
  co_yield perform(call.part(call.on(node), {}, {}));
  if (call.is_leader(Node)) co_yield perform(call.part(call.on(call.communicator->leaders(Node)), {}, {}));
  co_yield perform(call.part(release(call, node), {}, call.scratch(0, Bytes(1))));
}

std::vector<Shape> parts(const Shape& shape) {
  const Communicator& node = shape.communicator->largest_group(Node);
  return {shape.on(node), shape.on(shape.communicator->leaders(Node)), release(shape, node)};
}

}  // namespace

Algorithm describe() {
  return {.name = "two-level",
          .offers = {{.collective = Collective::Barrier, .mpich_name = "smp", .intel_number = 3}},
          .formula = "barrier on a node + barrier among nodes + bcast on a node",
          .steps = steps,
          .parts = parts,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::barrier_two_level
