// Partners at distances 1, 2, 4, and so on swap all that they have.

#include "collectives/common/doubling.hpp"

namespace collsim::algorithms::allgather_recursive_doubling {
namespace {

Steps steps(Call call) {
  co_yield step::copy(call.input, call.blocks.of(call.output, call.rank));
  co_yield gather_by_doubling(call, call.output, call.blocks);
}

Cost cost(const Shape& shape) {
  return doubling_blocks_cost(shape.ranks, shape.blocks.largest()).exact_if(shape.has_equal_blocks());
}

}  // namespace

Algorithm describe() {
  return {.name = "recursive-doubling",
          .offers = {{.collective = Collective::Allgather,
                      .openmpi_number = 3,
                      .openmpi_name = "recursive_doubling",
                      .mpich_name = "recursive_doubling",
                      .intel_number = 1},
                     {.collective = Collective::Allgatherv, .mpich_name = "recursive_doubling", .intel_number = 1}},
          .formula = "Lα + (P-1)mβ",
          .steps = steps,
          .cost = cost,
          .rank_counts = RankCounts::PowerOfTwo,
          .fallback = "bruck"};
}

}  // namespace collsim::algorithms::allgather_recursive_doubling
