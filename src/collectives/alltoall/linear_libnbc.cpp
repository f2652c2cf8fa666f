// Open MPI's MPI_Ialltoall: every rank posts a receive and a send for each other, in rank order. It skips empty blocks.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::alltoall_linear_libnbc {
namespace {

Steps steps(Call call) {
  const Mailboxes boxes(call);
  co_yield boxes.keep_own();
  for (int other = 0; other < call.ranks; ++other) {
    if (other == call.rank) continue;
    if (!boxes.from_rank(other).empty()) co_yield boxes.post_receive(other);
    if (!boxes.for_rank(other).empty()) co_yield boxes.post_send(other);
  }
  co_yield step::wait_all();
}

Cost cost(const Shape& shape) {
  if (shape.counts == nullptr && shape.total() == no_bytes) return {};
  return messages(2 * shape.ranks - 3, shape.blocks.largest()).exact_if(shape.has_equal_blocks());
}

}  // namespace

Algorithm describe() {
  return {.name = "linear-libnbc",
          .offers = {{.collective = Collective::Alltoall}, {.collective = Collective::Alltoallv}},
          .formula = "(2P-3)(α + mβ)",
          .steps = steps,
          .cost = cost,
          .is_for_nonblocking = true};
}

}  // namespace collsim::algorithms::alltoall_linear_libnbc
