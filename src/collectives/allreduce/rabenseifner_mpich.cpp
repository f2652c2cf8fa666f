// A reduce-scatter by recursive halving, then an allgather by recursive doubling, as MPICH divides and folds it.

#include "collectives/common/rabenseifner.hpp"

namespace collsim::algorithms::allreduce_rabenseifner_mpich {
namespace {

Steps steps(Call call) { return rabenseifner::allreduce(call, rabenseifner::Dialect::Mpich); }

Cost cost(const Shape& shape) { return rabenseifner::cost(shape, rabenseifner::Dialect::Mpich); }

}  // namespace

Algorithm describe() {
  return {
      .name = "rabenseifner-mpich",
      .offers = {{.collective = Collective::Allreduce, .mpich_name = "reduce_scatter_allgather", .intel_number = 2}},
      .formula = "2Fα + 2fnβ + fnγ; folded, 2α + 2nβ + nγ more",
      .steps = steps,
      .cost = cost,
      .too_small = rabenseifner::too_small,
      .too_small_when = rabenseifner::too_small_when,
      .fallback = "recursive-doubling"};
}

}  // namespace collsim::algorithms::allreduce_rabenseifner_mpich
