// A binary tree in which every subtree is a run of ranks headed by its last, so that operands stay in rank order.
// The last rank of all gets the result, and sends it to the root.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::reduce_in_order_binary {
namespace {

/// Counted from the last rank, which is how the tree's functions count.
TreePlace place_of(int rank, int ranks) {
  const auto from_last = [ranks](int other) { return (other + 1) % ranks; };
  TreePlace place;
  int first = 0;
  int last = ranks - 1;
  const auto upper_start = [&] { return first + (last - first + 1) / 2; };
  while (rank != last) {
    place.parent = from_last(last);
    const int middle = upper_start();
    last = rank < middle ? middle - 1 : last - 1;
    first = rank < middle ? first : middle;
  }
  if (upper_start() < last) place.children.push_back(from_last(last - 1));
  if (upper_start() > first) place.children.push_back(from_last(upper_start() - 1));
  return place;
}

Steps steps(Call call) {
  const int last = call.ranks - 1;
  Shape to_last = call;
  to_last.root = last;
  const Region result = call.root == last ? call.output : call.scratch(0, call.bytes);
  co_yield reduce_up_tree(call.part(to_last, call.input, result), place_of(call.rank, call.ranks));
  if (call.root == last) co_return;
  if (call.rank == last) co_yield step::send(result, call.peer(call.root));
  if (call.rank == call.root) co_yield step::receive(call.output, call.peer(last));
}

Cost cost(const Shape& shape) {
  return binary_tree_cost(shape, shape.bytes) + messages(shape.root == shape.ranks - 1 ? 0 : 1, shape.bytes);
}

}  // namespace

Algorithm describe() {
  return {.name = "in-order-binary",
          .offers = {{.collective = Collective::Reduce, .openmpi_number = 6, .openmpi_name = "in-order_binary"}},
          .formula = "2(F + s - 1)(α + n(β+γ)/s) + α + nβ",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true},
          .keeps_order = true};
}

}  // namespace collsim::algorithms::reduce_in_order_binary
