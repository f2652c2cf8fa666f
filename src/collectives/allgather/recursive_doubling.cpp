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
          .offers = {{Collective::Allgather, 3, "recursive_doubling", "recursive_doubling", 1},
                     {Collective::Allgatherv, 0, "", "recursive_doubling", 1}},
          .formula = "Lα + (P-1)mβ",
          .steps = steps,
          .cost = cost,
          .rank_counts = RankCounts::PowerOfTwo,
          .fallback = "bruck"};
}

}  // namespace collsim::algorithms::allgather_recursive_doubling
