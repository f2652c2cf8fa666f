// Open MPI's MPI_Iallgather: every rank sends its block straight to every other, all at once. It goes in rank order,
// and in MPI_Iallgatherv from the next rank on.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::allgather_linear_libnbc {
namespace {

Steps steps(Call call) {
  const bool is_shifted = call.collective == Collective::Allgatherv;
  co_yield step::copy(call.input, call.blocks.of(call.output, call.rank));
  for (int nth = 0; nth < call.ranks; ++nth) {
    const int from = is_shifted ? call.wrap(call.rank - nth) : nth;
    const int to = is_shifted ? call.rank + nth : nth;
    if (from == call.rank) continue;
    co_yield step::post_receive(call.blocks.of(call.output, from), call.peer(from));
    co_yield step::post_send(call.input, call.peer(to));
  }
  co_yield step::wait_all();
}

/// In rank order all aim at the same rank first, so where messages go one at a time they move as a wave.
Cost cost(const Shape& shape) {
  if (shape.collective == Collective::Allgatherv) return one_block_per_peer_cost(shape);
  return messages(2 * shape.ranks - 3, shape.blocks.largest());
}

}  // namespace

Algorithm describe() {
  return {.name = "linear-libnbc",
          .offers = {{.collective = Collective::Allgather}, {.collective = Collective::Allgatherv}},
          .formula = "(2P-3)(α + mβ); in the v form (P-1)(α + mβ)",
          .steps = steps,
          .cost = cost,
          .is_for_nonblocking = true};
}

}  // namespace collsim::algorithms::allgather_linear_libnbc
