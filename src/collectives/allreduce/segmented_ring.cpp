// The ring, with its summing done in phases that each move about one segment of every block.

#include "collectives/common/pipelining.hpp"
#include "collectives/common/ring.hpp"

namespace collsim::algorithms::allreduce_segmented_ring {
namespace {

/// The elements that one phase sums, over all blocks.
std::int64_t phase_elements(const Shape& shape) {
  return segments_of(shape, shape.bytes).largest() / shape.element * shape.ranks;
}

/// A remainder gets a phase of its own if it is more than half of one, and leaves no block empty.
std::int64_t phases(const Shape& shape) {
  const std::int64_t remainder = shape.elements() % phase_elements(shape);
  return shape.elements() / phase_elements(shape) +
         (remainder >= shape.ranks && remainder > phase_elements(shape) / 2 ? 1 : 0);
}

Steps steps(Call call) { return ring_allreduce(call, phases(call)); }

Cost cost(const Shape& shape) { return ring_allreduce_cost(shape, phases(shape)); }

bool too_small(const Shape& shape) { return shape.elements() < phase_elements(shape); }

}  // namespace

Algorithm describe() {
  return {.name = "segmented-ring",
          .offers = {{.collective = Collective::Allreduce, .openmpi_number = 5, .openmpi_name = "segmented_ring"}},
          .formula = "(s/P + 1)(P-1)α + 2fnβ + fnγ",
          .steps = steps,
          .cost = cost,
          .parameters = {.segment = true},
          .defaults = {.segment = MiB},
          .too_small = too_small,
          .too_small_when = "the vector has fewer segments than there are ranks",
          .fallback = "ring"};
}

}  // namespace collsim::algorithms::allreduce_segmented_ring
