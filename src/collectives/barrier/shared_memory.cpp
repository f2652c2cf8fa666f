// Every rank of a node raises a flag in shared memory. Rank 0 waits for all, and then raises one that all others read.

#include "collectives/common/shared_memory.hpp"

namespace collsim::algorithms::barrier_shared_memory {
namespace {

Step shared(const Step& step) { return step::through(Medium::SharedMemory, step); }

Steps steps(Call call) {
  if (call.rank != 0) {
    co_yield shared(step::send(step::nothing, call.peer(0)));
    co_yield shared(step::receive(step::nothing, call.peer(0)));
    co_return;
  }
  for (int other = 1; other < call.ranks; ++other) co_yield shared(step::post_receive(step::nothing, call.peer(other)));
  co_yield shared(step::wait_all());
  for (int other = 1; other < call.ranks; ++other) co_yield shared(step::post_send(step::nothing, call.peer(other)));
  co_yield shared(step::wait_all());
}

Cost cost(const Shape& /*shape*/) { return messages(2, no_bytes); }

}  // namespace

Algorithm describe() {
  return {.name = "shared-memory",
          .offers = {{.collective = Collective::Barrier}},
          .formula = "2α",
          .steps = steps,
          .cost = cost,
          .too_small = shared_memory::spans_nodes,
          .too_small_when = shared_memory::spans_nodes_when,
          .fallback = "dissemination"};
}

}  // namespace collsim::algorithms::barrier_shared_memory
