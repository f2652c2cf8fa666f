// Segments are summed up a complete binary tree.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::reduce_binary {
namespace {

Steps steps(Call call) { return reduce_up_tree(call, binary_place(call.from_root(), call.ranks)); }

Cost cost(const Shape& shape) { return binary_tree_cost(shape, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "binary",
          .offers = {{.collective = Collective::Reduce, .openmpi_number = 4, .openmpi_name = "binary"}},
          .formula = "2(F + s - 1)(α + n(β+γ)/s)",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true}};
}

}  // namespace collsim::algorithms::reduce_binary
