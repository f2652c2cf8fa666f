#include "analysis/calibrate/plan.hpp"

#include <algorithm>

#include "collectives/algorithm.hpp"
#include "core/text.hpp"

namespace collsim {

namespace {

// Powers of two. Where each rank has a block for every other, 128 MiB in all is enough to show a bandwidth.
constexpr int largest_total_log = 27;
constexpr int least_block_log = 10;
constexpr int largest_block_log = 20;

}  // namespace

std::vector<PlannedRun> plan_measurements(int nodes, int ranks_per_node) {
  using enum Collective;
  std::vector<PlannedRun> runs;
  if (ranks_per_node > 1)
    runs.push_back({.purpose = "Inside a node", .ranks_per_node = 2, .benchmarks = {PingPong, Exchange}});
  runs.push_back(
      {.purpose = "Between neighbouring nodes", .nodes = 2, .benchmarks = {PingPong, Sendrecv, Exchange, Allreduce}});
  if (nodes > 2)
    runs.push_back(
        {.purpose = "Between the first node and the last, the pair most likely to be on different leaf switches",
         .nodes = 2,
         .takes_both_ends = true,
         .benchmarks = {PingPong}});
  for (int used = ranks_per_node > 1 ? 1 : 4; used < 2 * nodes; used *= 2) {
    const int count = std::min(used, nodes);
    PlannedRun run{.purpose = counted(count, "full node"),
                   .nodes = count,
                   .ranks_per_node = ranks_per_node,
                   .benchmarks = {Sendrecv, Barrier, Bcast, Allreduce}};
    runs.push_back(run);
    run.benchmarks = {Allgather, Alltoall};
    run.largest_size_log =
        std::clamp(largest_total_log - ceil_log2(count * ranks_per_node), least_block_log, largest_block_log);
    runs.push_back(run);
  }
  return runs;
}

std::vector<PlannedRun> plan_gpu_measurements(int nodes, int gpus_per_node) {
  using enum Collective;
  constexpr int largest_size_log = 31;
  std::vector<PlannedRun> runs;
  for (int used = gpus_per_node > 1 ? 1 : 2; used < 2 * nodes; used *= 2) {
    const int count = std::min(used, nodes);
    runs.push_back({.purpose = counted(count, "full node"),
                    .nodes = count,
                    .ranks_per_node = gpus_per_node,
                    .benchmarks = {Allreduce, Allgather, ReduceScatter, Alltoall},
                    .largest_size_log = largest_size_log});
  }
  return runs;
}

}  // namespace collsim
