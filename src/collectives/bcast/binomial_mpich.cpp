// A binomial tree whose first message goes the farthest, so that its last round is between neighbours. A rank sends
// to one child at a time.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::bcast_binomial_mpich {
namespace {

Steps steps(Call call) {
  const TreePlace place = knomial_place(call.from_root(), call.ranks, 2);
  if (place.parent >= 0) co_yield step::receive(call.output, call.peer_from_root(place.parent));
  for (const int child : place.children) co_yield step::send(call.output, call.peer_from_root(child));
}

}  // namespace

Algorithm describe() {
  return {.name = "binomial-mpich",
          .offers = {{.collective = Collective::Bcast, .mpich_name = "binomial", .intel_number = 1}},
          .formula = "L(α + nβ)",
          .steps = steps,
          .cost = binomial_tree_cost};
}

}  // namespace collsim::algorithms::bcast_binomial_mpich
