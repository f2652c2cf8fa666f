// Open MPI's MPI_Ireduce_scatter: the whole vector goes up a binomial tree to rank 0, which sends each rank its block.

#include "collectives/common/direct.hpp"
#include "collectives/common/libnbc.hpp"

namespace collsim::algorithms::reduce_scatter_binomial_libnbc {
namespace {

Steps steps(Call call) {
  const Region sum = call.scratch(1, call.total());
  co_yield libnbc::reduce(call, 0, sum);
  co_yield libnbc::scatter(call, 0, sum);
}

Cost cost(const Shape& shape) {
  return (reduced_messages(ceil_log2(shape.ranks), shape.total()) + one_block_per_peer_cost(shape))
      .exact_if(is_power_of_two(shape.ranks));
}

}  // namespace

Algorithm describe() {
  return {.name = "binomial-libnbc",
          .offers = {{.collective = Collective::ReduceScatter}, {.collective = Collective::ReduceScatterBlock}},
          .formula = "L(α + Pm(β+γ)) + (P-1)(α + mβ)",
          .steps = steps,
          .cost = cost,
          .is_for_nonblocking = true};
}

}  // namespace collsim::algorithms::reduce_scatter_binomial_libnbc
