// Segments flow down a complete binary tree.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::bcast_binary {
namespace {

Steps steps(Call call) { return bcast_down_tree(call, binary_place(call.from_root(), call.ranks), call.output); }

Cost cost(const Shape& shape) { return binary_tree_cost(shape, shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "binary",
          .offers = {{.collective = Collective::Bcast, .openmpi_number = 5, .openmpi_name = "binary_tree"}},
          .formula = "2(F + s - 1)(α + nβ/s)",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true}};
}

}  // namespace collsim::algorithms::bcast_binary
