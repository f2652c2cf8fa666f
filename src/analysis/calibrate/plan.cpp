#include "analysis/calibrate/plan.hpp"

#include "collectives/algorithm.hpp"
#include "core/text.hpp"

namespace collsim {

std::vector<PlannedRun> plan_measurements(int nodes, int ranks_per_node) {
  using enum Collective;
  std::vector<PlannedRun> runs;
  if (ranks_per_node > 1) runs.push_back({"Inside a node", 1, false, 2, {PingPong, Exchange}});
  runs.push_back({"Between neighbouring nodes", 2, false, 1, {PingPong, Sendrecv, Exchange, Allreduce}});
  if (nodes > 2)
    runs.push_back({"Between the first node and the last, across leaves if any pair is", 2, true, 1, {PingPong}});
  for (int used = ranks_per_node > 1 ? 1 : 4; used < 2 * nodes; used *= 2) {
    const int count = std::min(used, nodes);
    const std::string purpose = counted(count, "full node");
    runs.push_back({purpose, count, false, ranks_per_node, {Sendrecv, Barrier, Bcast, Allreduce}});
    // These have a block for each rank, and 128 MiB in all is enough to show a bandwidth.
    runs.push_back({purpose,
                    count,
                    false,
                    ranks_per_node,
                    {Allgather, Alltoall},
                    std::clamp(27 - ceil_log2(count * ranks_per_node), 10, 20)});
  }
  return runs;
}

}  // namespace collsim
