// Partners at distances 1, 2, 4, and so on swap all blocks except those of their own group of ranks, which nobody
// outside the group needs.

#include "collectives/common/doubling.hpp"

namespace collsim::algorithms::reduce_scatter_recursive_doubling {
namespace {

Steps steps(Call call) {
  const Region sum = call.scratch(0, call.total());
  co_yield step::copy(call.input, sum);
  for (int width = 1; width < call.ranks; width *= 2) {
    const auto before = [&](int rank) { return sum.first(call.blocks.offset(group_start(rank, width))); };
    const auto after = [&](int rank) { return sum.after(call.blocks.offset(group_start(rank, width) + width)); };
    const int partner = call.rank ^ width;
    if (group_start(partner, width) >= call.ranks) continue;
    const Region leaving = call.scratch(1, before(call.rank).size + after(call.rank).size);
    const Region arriving = call.scratch(2, before(partner).size + after(partner).size);
    co_yield step::copy(before(call.rank), leaving.first(before(call.rank).size));
    co_yield step::copy(after(call.rank), leaving.after(before(call.rank).size));
    co_yield swap_with_next_group(call, width, leaving, arriving);
    co_yield step::accumulate(before(partner), arriving.first(before(partner).size), partner < call.rank);
    co_yield step::accumulate(after(partner), arriving.after(before(partner).size), partner < call.rank);
  }
  co_yield step::copy(call.blocks.of(sum, call.rank), call.output);
}

Cost cost(const Shape& shape) {
  const bool regular = is_power_of_two(shape.ranks) && shape.has_equal_blocks();
  Cost sum;
  for (int width = 1; width < shape.ranks; width *= 2) {
    const Bytes size = regular ? shape.total() - shape.bytes * width : shape.total();
    sum += reduced_messages(1, size) + messages(passing_on_rounds(shape.ranks, width), size);
  }
  return sum.exact_if(regular);
}

}  // namespace

Algorithm describe() {
  return {.name = "recursive-doubling",
          .offers = {{.collective = Collective::ReduceScatter, .mpich_name = "recursive_doubling", .intel_number = 3},
                     {.collective = Collective::ReduceScatterBlock,
                      .openmpi_number = 2,
                      .openmpi_name = "recursive_doubling",
                      .mpich_name = "recursive_doubling"}},
          .formula = "Lα + (L - f)n(β + γ)",
          .steps = steps,
          .cost = cost,
          .keeps_order = true};
}

}  // namespace collsim::algorithms::reduce_scatter_recursive_doubling
