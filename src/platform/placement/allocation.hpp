#pragma once

#include <vector>
#include "platform/placement/layout.hpp"
#include "platform/platform.hpp"

namespace collsim {

/// Where a scheduler has put the jobs.
struct NodeAllocation {
  /// The size of the fabric.
  int cluster_nodes = 0;
  /// The node of each rank: of the main job, then of each other one.
  std::vector<std::vector<NodeId>> jobs;
  /// How much of a production machine's other traffic the main job meets, from 0 to 1.
  double crowding = 0;
};

/// Throws InputError if the jobs do not fit.
[[nodiscard]] NodeAllocation allocate(const Platform& platform, const Layout& layout);
/// As many as fill the listed hosts, or else a fabric of a given size; otherwise 1024.
[[nodiscard]] int default_ranks(const Platform& platform, int ranks_per_node);
/// The platform as another job finds it: with those hosts, if any, and none of the main job's placement.
[[nodiscard]] Platform for_other_job(Platform platform, const std::string& hosts);

}  // namespace collsim
