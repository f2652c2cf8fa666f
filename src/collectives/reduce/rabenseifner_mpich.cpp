// A reduce-scatter by recursive halving, then a binomial gather, as MPICH divides and folds it.

#include "collectives/common/rabenseifner.hpp"

namespace collsim::algorithms::reduce_rabenseifner_mpich {
namespace {

Steps steps(Call call) { return rabenseifner::reduce(call, rabenseifner::Dialect::Mpich); }

Cost cost(const Shape& shape) { return rabenseifner::cost(shape, rabenseifner::Dialect::Mpich); }

}  // namespace

Algorithm describe() {
  return {.name = "rabenseifner-mpich",
          .offers = {{.collective = Collective::Reduce, .mpich_name = "reduce_scatter_gather", .intel_number = 5}},
          .formula = "2Fα + 2fnβ + fnγ; folded, α + nβ + nγ more",
          .steps = steps,
          .cost = cost,
          .too_small = rabenseifner::too_small,
          .too_small_when = rabenseifner::too_small_when,
          .fallback = "binomial"};
}

}  // namespace collsim::algorithms::reduce_rabenseifner_mpich
