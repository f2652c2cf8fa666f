// The vector is cut into one block for each rank. Blocks are summed round the ring, and the sums go round once more.

#include "collectives/common/ring.hpp"

namespace collsim::algorithms::allreduce_ring {
namespace {

Steps steps(Call call) { return ring_allreduce(call, 1); }

Cost cost(const Shape& shape) { return ring_allreduce_cost(shape, 1); }

bool too_small(const Shape& shape) { return shape.elements() < shape.ranks; }

}  // namespace

Algorithm describe() {
  return {
      .name = "ring",
      .offers = {{.collective = Collective::Allreduce, .openmpi_number = 4, .openmpi_name = "ring", .intel_number = 8}},
      .formula = "2(P-1)α + 2fnβ + fnγ",
      .steps = steps,
      .cost = cost,
      .too_small = too_small,
      .too_small_when = "the count is below the rank count",
      .fallback = "recursive-doubling"};
}

}  // namespace collsim::algorithms::allreduce_ring
