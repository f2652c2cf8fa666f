#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/units.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim {

enum class PlacementPolicy : std::uint8_t { Block, Cyclic, Scattered };

/// The `placement` section of a platform: how the scheduler would place a job.
struct PlacementSpec {
  PlacementPolicy policy = PlacementPolicy::Block;
  /// If given, a scattered job's nodes are drawn from a stretch of this many times as many, not from all.
  std::optional<double> spread;
  /// Where no flag says.
  std::optional<int> ranks_per_node;
  /// The job's nodes by name.
  std::vector<HostSlots> hosts;
  /// Hosts of an imported fabric that run no jobs, unless `hosts` names them.
  std::vector<HostSlots> service_hosts;
  /// Another job, on all nodes that this one leaves idle, sends at this share of each adapter's rate.
  double background_load = 0;
  /// Whether a large job has neighbours. They take this share of each cable between switches, and delay a message
  /// there.
  bool is_in_production = false;
  double neighbour_load = 0;
  Seconds neighbour_delay;

  /// Scattering stands for hosts that are not known, so a list of hosts overrides it.
  [[nodiscard]] bool is_scattered() const { return policy == PlacementPolicy::Scattered && hosts.empty(); }
  /// Whether the hosts have slots or repeat, and so give the node of each rank.
  [[nodiscard]] bool lists_each_rank() const { return most_slots(hosts) > 0; }
  /// Whether those slots place a job. More ranks per node than any host has slots override them.
  [[nodiscard]] bool follows_slots(int job_ranks_per_node) const { return job_ranks_per_node <= most_slots(hosts); }
};

}  // namespace collsim
