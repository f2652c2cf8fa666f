// A reduce-scatter by recursive halving, then an allgather by recursive doubling, as Open MPI divides and folds it.

#include "collectives/common/rabenseifner.hpp"

namespace collsim::algorithms::allreduce_rabenseifner {
namespace {

Steps steps(Call call) { return rabenseifner::allreduce(call, rabenseifner::Dialect::OpenMpi); }

Cost cost(const Shape& shape) { return rabenseifner::cost(shape, rabenseifner::Dialect::OpenMpi); }

}  // namespace

Algorithm describe() {
  return {.name = "rabenseifner",
          .offers = {{.collective = Collective::Allreduce, .openmpi_number = 6, .openmpi_name = "rabenseifner"}},
          .formula = "2Fα + 2fnβ + fnγ; folded, 3α + 2nβ + nγ/2 more",
          .steps = steps,
          .cost = cost,
          .too_small = rabenseifner::too_small,
          .too_small_when = rabenseifner::too_small_when,
          .fallback = "linear"};
}

}  // namespace collsim::algorithms::allreduce_rabenseifner
