// Signals climb a binomial tree to rank 0, and the release comes down the same tree.

#include "collectives/common/pipelining.hpp"

namespace collsim::algorithms::barrier_tree {
namespace {

Steps steps(Call call) {
  TreePlace place = binomial_place(call.rank, call.ranks);
  for (const int child : place.children) co_yield step::receive(step::nothing, call.peer(child));
  if (call.rank > 0) {
    co_yield step::send(step::nothing, call.peer(place.parent));
    co_yield step::receive(step::nothing, call.peer(place.parent));
  }
  std::ranges::reverse(place.children);
  for (const int child : place.children) co_yield step::send(step::nothing, call.peer(child));
}

Cost cost(const Shape& shape) { return messages(2 * std::int64_t{ceil_log2(shape.ranks)}, no_bytes); }

}  // namespace

Algorithm describe() {
  return {
      .name = "tree",
      .offers = {{.collective = Collective::Barrier, .openmpi_number = 6, .openmpi_name = "tree", .intel_number = 5}},
      .formula = "2Lα",
      .steps = steps,
      .cost = cost};
}

}  // namespace collsim::algorithms::barrier_tree
