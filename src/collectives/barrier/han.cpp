// A barrier on each node, one among the nodes' leaders, and a second one on each node.

#include "collectives/choice.hpp"

namespace collsim::algorithms::barrier_han {
namespace {

using enum Locality;

Steps steps(Call call) {
  co_yield perform(call.part(call.on(call.group(Node)), {}, {}));
  if (call.is_leader(Node)) co_yield perform(call.part(call.on(call.communicator->leaders(Node)), {}, {}));
  co_yield perform(call.part(call.on(call.group(Node)), {}, {}));
}

std::vector<Shape> parts(const Shape& shape) {
  const Shape on_node = shape.on(shape.communicator->largest_group(Node));
  return {on_node, shape.on(shape.communicator->leaders(Node)), on_node};
}

}  // namespace

Algorithm describe() {
  return {.name = "han",
          .offers = {{.collective = Collective::Barrier}},
          .formula = "2 barriers on a node + barrier among nodes",
          .steps = steps,
          .parts = parts,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::barrier_han
