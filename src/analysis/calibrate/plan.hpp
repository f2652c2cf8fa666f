#pragma once

#include <string>
#include <vector>

#include "collectives/collective.hpp"
#include "platform/platform.hpp"

namespace collsim {

/// One start of IMB, or of each of some programs of nccl-tests.
struct PlannedRun {
  std::string purpose;
  /// Which of the job's nodes: its first ones, or else its first and its last.
  int nodes = 1;
  bool takes_both_ends = false;
  int ranks_per_node = 1;
  std::vector<Collective> benchmarks;
  /// The sizes double up to 2 to this power.
  int largest_size_log = 22;
};

/// What to measure for a calibration, on so many nodes.
[[nodiscard]] std::vector<PlannedRun> plan_measurements(int nodes, int ranks_per_node);
[[nodiscard]] std::vector<PlannedRun> plan_gpu_measurements(int nodes, int gpus_per_node);

}  // namespace collsim
