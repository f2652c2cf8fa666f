// A reduce to each node's leader, an allreduce among the leaders, and a broadcast on each node.

#include "collectives/choice.hpp"

namespace collsim::algorithms::allreduce_two_level {
namespace {

using enum Locality;

Steps steps(Call call) {
  const Communicator& node = call.group(Node);
  const Region node_sum = call.scratch(0, call.bytes);
  co_yield perform(call.part(call.as(Collective::Reduce, call.bytes).on(node), call.input, node_sum));
  if (call.is_leader(Node))
    co_yield perform(call.part(call.on(call.communicator->leaders(Node)), node_sum, call.output));
  co_yield perform(call.part(call.as(Collective::Bcast, call.bytes).on(node), {}, call.output));
}

std::vector<Shape> parts(const Shape& shape) {
  const Communicator& node = shape.communicator->largest_group(Node);
  return {shape.as(Collective::Reduce, shape.bytes).on(node), shape.on(shape.communicator->leaders(Node)),
          shape.as(Collective::Bcast, shape.bytes).on(node)};
}

}  // namespace

Algorithm describe() {
  return {.name = "two-level",
          .offers = {{.collective = Collective::Allreduce, .mpich_name = "smp", .intel_number = 4}},
          .formula = "reduce on a node + allreduce among nodes + bcast on a node",
          .steps = steps,
          .parts = parts,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::allreduce_two_level
