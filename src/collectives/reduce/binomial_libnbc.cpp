// Open MPI's MPI_Ireduce of a short vector: a binomial tree in which the root changes places with rank 0.

#include "collectives/common/libnbc.hpp"

namespace collsim::algorithms::reduce_binomial_libnbc {
namespace {

Steps steps(Call call) {
  return libnbc::reduce(call, call.root, call.rank == call.root ? call.output : call.scratch(1, call.bytes));
}

Cost cost(const Shape& shape) {
  return reduced_messages(ceil_log2(shape.ranks), shape.bytes).exact_if(is_power_of_two(shape.ranks));
}

}  // namespace

Algorithm describe() {
  return {.name = "binomial-libnbc",
          .offers = {{.collective = Collective::Reduce}},
          .formula = "L(α + nβ + nγ)",
          .steps = steps,
          .cost = cost,
          .is_for_nonblocking = true};
}

}  // namespace collsim::algorithms::reduce_binomial_libnbc
