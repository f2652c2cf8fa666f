// Open MPI's MPI_Iallreduce of a short vector, or in place: up one binomial tree to rank 0, and down another.

#include "collectives/common/libnbc.hpp"

namespace collsim::algorithms::allreduce_binomial_libnbc {
namespace {

Steps steps(Call call) {
  co_yield libnbc::reduce(call, 0, call.output);
  co_yield libnbc::bcast(call, 0, call.output);
}

Cost cost(const Shape& shape) {
  const int rounds = ceil_log2(shape.ranks);
  return (reduced_messages(rounds, shape.bytes) + messages(rounds, shape.bytes)).exact_if(is_power_of_two(shape.ranks));
}

}  // namespace

Algorithm describe() {
  return {.name = "binomial-libnbc",
          .offers = {{.collective = Collective::Allreduce}},
          .formula = "2L(α + nβ) + Lnγ",
          .steps = steps,
          .cost = cost,
          .is_for_nonblocking = true};
}

}  // namespace collsim::algorithms::allreduce_binomial_libnbc
