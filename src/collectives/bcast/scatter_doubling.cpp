// The message is scattered down a binomial tree, and put together again by recursive doubling.

#include "collectives/common/doubling.hpp"
#include "collectives/common/split_bcast.hpp"

namespace collsim::algorithms::bcast_scatter_doubling {
namespace {

Steps steps(Call call) {
  co_yield split_bcast::scatter(call);
  co_yield gather_by_doubling(call, call.output, split_bcast::pieces(call));
}

Cost cost(const Shape& shape) {
  const Blocks pieces = split_bcast::pieces(shape);
  Cost sum = doubling_blocks_cost(shape.ranks, pieces.largest());
  for (int width = 1; width < shape.ranks; width *= 2) {
    sum += messages(1, pieces.largest() * width);
    sum += messages(passing_on_rounds(shape.ranks, width), pieces.largest() * (shape.ranks % width));
  }
  return sum.exact_if(pieces.are_equal() && is_power_of_two(shape.ranks));
}

}  // namespace

Algorithm describe() {
  return {.name = "scatter-doubling",
          .offers = {{.collective = Collective::Bcast,
                      .openmpi_number = 8,
                      .openmpi_name = "scatter_allgather",
                      .mpich_name = "scatter_recursive_doubling_allgather",
                      .intel_number = 2}},
          .formula = "2Lα + 2fnβ",
          .steps = steps,
          .cost = cost,
          .too_small = split_bcast::too_small,
          .too_small_when = split_bcast::too_small_when,
          .fallback = "linear"};
}

}  // namespace collsim::algorithms::bcast_scatter_doubling
