// Every rank posts all its receives and all its sends at once, starting from rank 0. All aim at the same rank first,
// so where messages go one at a time the exchange moves as a wave, and takes twice as long.

#include "collectives/common/direct.hpp"

namespace collsim::algorithms::alltoall_linear_in_rank_order {
namespace {

Steps steps(Call call) {
  const Mailboxes boxes(call);
  co_yield boxes.keep_own();
  for (int other = 0; other < call.ranks; ++other) {
    if (other != call.rank) co_yield boxes.post_receive(other);
  }
  for (int other = 0; other < call.ranks; ++other) {
    if (other != call.rank) co_yield boxes.post_send(other);
  }
  co_yield step::wait_all();
}

Cost cost(const Shape& shape) {
  return messages(2 * shape.ranks - 3, shape.blocks.largest()).exact_if(shape.has_equal_blocks());
}

}  // namespace

Algorithm describe() {
  return {.name = "linear",
          .offers = {{.collective = Collective::Alltoallv,
                      .openmpi_number = 1,
                      .openmpi_name = "basic_linear",
                      .intel_number = 1}},
          .formula = "(2P-3)(α + mβ)",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::alltoall_linear_in_rank_order
