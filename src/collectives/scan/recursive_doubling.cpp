// Partners at distances 1, 2, 4, and so on swap the sums of their groups. What comes from below also goes into the
// result.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::scan_recursive_doubling {
namespace {

Steps steps(Call call) {
  const Region group_sum = call.scratch(0, call.bytes);
  const Region theirs = call.scratch(1, call.bytes);
  bool has_result = call.collective == Collective::Scan;
  co_yield step::copy(call.input, group_sum);
  if (has_result) co_yield step::copy(call.input, call.output);
  for (int distance = 1; distance < call.ranks; distance *= 2) {
    const int partner = call.rank ^ distance;
    if (partner >= call.ranks) continue;
    co_yield step::exchange(group_sum, call.peer(partner), theirs, call.peer(partner));
    co_yield step::accumulate(group_sum, theirs, partner < call.rank);
    if (partner > call.rank) continue;
    co_yield has_result ? step::reduce(theirs, call.output, call.output) : step::copy(theirs, call.output);
    has_result = true;
  }
}

Cost cost(const Shape& shape) {
  const std::int64_t rounds = ceil_log2(shape.ranks);
  return messages(rounds, shape.bytes) + reductions(2 * rounds, shape.bytes);
}

}  // namespace

Algorithm describe() {
  return {.name = "recursive-doubling",
          .offers = {{.collective = Collective::Scan,
                      .openmpi_number = 2,
                      .openmpi_name = "recursive_doubling",
                      .mpich_name = "recursive_doubling"},
                     {.collective = Collective::Exscan,
                      .openmpi_number = 2,
                      .openmpi_name = "recursive_doubling",
                      .mpich_name = "recursive_doubling"}},
          .formula = "L(α + nβ + 2nγ)",
          .steps = steps,
          .cost = cost,
          .keeps_order = true};
}

}  // namespace collsim::algorithms::scan_recursive_doubling
