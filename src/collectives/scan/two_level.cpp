// Each node scans its own ranks, and the last of them hands the node's sum to the leader. The leaders scan those sums
// and pass the results one node on, where they are broadcast and put in front.

#include "collectives/choice.hpp"

namespace collsim::algorithms::scan_two_level {
namespace {

using enum Locality;

bool is_not_by_blocks(const Shape& shape) { return !shape.is_placed_by_blocks(); }

Steps steps(Call call) {
  const Communicator& node = call.group(Node);
  const int group = call.placement->group_of(Rank{call.rank});
  const int first = call.rank - call.placement->position_of(Rank{call.rank});
  const int last = first + node.size() - 1;
  const Region node_sum = first == last ? call.output : call.scratch(0, call.bytes);
  const Region through_node = call.scratch(1, call.bytes);
  const Region before_node = call.scratch(2, call.bytes);
  co_yield perform(call.part(call.on(node), call.input, call.output));
  if (first != last && call.rank == last) co_yield step::send(call.output, call.peer(first));
  if (first != last && call.rank == first) co_yield step::receive(node_sum, call.peer(last));
  if (call.rank == first) {
    co_yield perform(call.part(call.on(call.communicator->leaders(Node)), node_sum, through_node));
    if (group + 1 < call.nodes()) co_yield step::post_send(through_node, call.peer(last + 1));
    if (group > 0)
      co_yield step::receive(before_node, call.peer(static_cast<int>(call.placement->leaders()[group - 1])));
    co_yield step::wait_sends();
  }
  if (group == 0) co_return;
  co_yield perform(call.part(call.as(Collective::Bcast, call.bytes).on(node), {}, before_node));
  co_yield step::reduce(before_node, call.output, call.output);
}

Cost handovers(const Shape& shape) {
  return (messages(shape.nodes() < shape.ranks ? 1 : 0, shape.bytes) + reduced_messages(1, shape.bytes)).as_bound();
}

std::vector<Shape> parts(const Shape& shape) {
  const Communicator& node = shape.communicator->largest_group(Node);
  return {shape.on(node), shape.on(shape.communicator->leaders(Node)),
          shape.as(Collective::Bcast, shape.bytes).on(node)};
}

}  // namespace

Algorithm describe() {
  return {.name = "two-level",
          .offers = {{.collective = Collective::Scan}},
          .formula = "scan on a node + scan among nodes + bcast on a node + 2(α + nβ) + nγ",
          .steps = steps,
          .cost = handovers,
          .parts = parts,
          .too_small = is_not_by_blocks,
          .too_small_when = "a node's ranks are not consecutive",
          .fallback = "recursive-doubling",
          .keeps_order = true,
          .levels = {Node}};
}

}  // namespace collsim::algorithms::scan_two_level
