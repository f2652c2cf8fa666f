#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/locate/wiring.hpp"
#include "core/parallel.hpp"

namespace collsim {

/// Rounds of pairs. Those of one round run at the same time and, as far as the routes are known, share no link.
struct PairPlan {
  std::vector<std::string> hosts;
  /// The names only stand for places in the job's list of nodes.
  bool is_by_position = false;
  std::vector<std::vector<HostPair>> rounds;
  Coverage coverage;
  std::vector<std::string> notes;
};

/// For the platform's hosts, or else for so many nodes, or else for all of the fabric's. With `uses_routes` off, only
/// the platform's hosts count. Throws InputError.
[[nodiscard]] PairPlan plan_pairs(const Platform& platform, bool uses_routes, std::optional<int> nodes,
                                  const Monitor& monitor);

}  // namespace collsim
