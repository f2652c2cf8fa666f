// Open MPI's MPI_Ibcast: a binomial tree of whole messages, in which the root changes places with rank 0.

#include "collectives/common/libnbc.hpp"

namespace collsim::algorithms::bcast_binomial_libnbc {
namespace {

Steps steps(Call call) { return libnbc::bcast(call, call.root, call.output); }

Cost cost(const Shape& shape) { return messages(ceil_log2(shape.ranks), shape.bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "binomial-libnbc",
          .offers = {{.collective = Collective::Bcast}},
          .formula = "L(α + nβ)",
          .steps = steps,
          .cost = cost,
          .is_for_nonblocking = true};
}

}  // namespace collsim::algorithms::bcast_binomial_libnbc
