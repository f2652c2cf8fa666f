#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>
#include "core/setting.hpp"
#include "core/units.hpp"

namespace collsim {

/// A job on other nodes of the same fabric, which repeats until the main one ends.
struct OtherJob {
  int ranks = 1;
  int ranks_per_node = 1;
  /// A Slurm host list. Empty: the first nodes that are idle.
  std::string hosts;
  /// Its steps. They are no part of the hardware; programs/all_jobs.hpp reads them.
  Setting workload;
};

/// How many ranks a job has, where, and beside whom.
struct Layout {
  int ranks = 1;
  int ranks_per_node = 1;
  /// For each rank, which of the job's nodes it is on. Empty: as the platform's placement has it.
  std::vector<NodeId> nodes;
  /// Null if the job has the fabric to itself.
  std::shared_ptr<const std::vector<OtherJob>> other_jobs;

  [[nodiscard]] std::span<const OtherJob> others() const {
    return other_jobs ? *other_jobs : std::span<const OtherJob>();
  }
  auto operator<=>(const Layout&) const = default;
};

}  // namespace collsim
