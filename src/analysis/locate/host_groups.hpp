#pragma once

#include <optional>
#include <vector>

#include "analysis/locate/locate.hpp"

namespace collsim {

/// The sets of two or more hosts that the pairs join, largest first.
[[nodiscard]] std::vector<std::vector<int>> joined_hosts(int hosts, const std::vector<HostPair>& pairs);

/// Groups whose own pairs are fast while those between them are slow, if there are any. A speed of 0 is a failure.
/// If there are, it sets `is_between` for each pair.
[[nodiscard]] std::optional<HostGroups> find_host_groups(int hosts, const std::vector<PairSpeed>& pairs,
                                                         std::vector<bool>& is_between);

}  // namespace collsim
