#include "analysis/locate/locate.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include "core/statistics.hpp"

namespace collsim {

std::vector<std::vector<int>> joined_hosts(int hosts, const std::vector<HostPair>& pairs) {
  boost::disjoint_sets_with_storage<> sets(hosts);
  for (const HostPair pair : pairs) sets.union_set(pair.source, pair.target);
  std::vector<std::vector<int>> groups(hosts);
  for (int host = 0; host < hosts; ++host) groups[sets.find_set(host)].push_back(host);
  std::erase_if(groups, [](const std::vector<int>& group) { return group.size() < 2; });
  std::ranges::sort(groups, {},
                    [](const std::vector<int>& group) { return std::pair(-std::ssize(group), group.front()); });
  return groups;
}

std::optional<HostGroups> find_host_groups(int hosts, const std::vector<PairSpeed>& pairs,
                                           std::vector<bool>& is_between) {
  constexpr double fast_from = 0.8;
  /// Noise leaves no gap between the two kinds of pair.
  constexpr double slow_below = 0.7;
  /// For each group. In a ring, any few slow pairs leave groups.
  constexpr std::size_t fewest_between = 2;
  std::vector<double> speeds;
  for (const PairSpeed& pair : pairs) {
    if (pair.speed > 0) speeds.push_back(pair.speed);
  }
  if (speeds.empty()) return std::nullopt;
  // Racks are small, so the fast pairs may be few. But each host has one.
  const double level = quantile(speeds, std::max(0.75, 1 - 0.25 * hosts / static_cast<double>(speeds.size())));
  std::vector<HostPair> fast;
  for (const PairSpeed& pair : pairs) {
    if (pair.speed > fast_from * level) fast.push_back(pair.hosts);
  }
  HostGroups groups{.members = joined_hosts(hosts, fast)};
  std::vector<int> group_of(hosts, -1);
  for (int group = 0; group < std::ssize(groups.members); ++group) {
    for (const int host : groups.members[group]) group_of[host] = group;
  }
  std::vector<double> inside;
  std::vector<double> between;
  std::vector<bool> crosses;
  for (const PairSpeed& pair : pairs) {
    const auto [one, other] = std::minmax(group_of[pair.hosts.source], group_of[pair.hosts.target]);
    if (one >= 0) (one == other ? inside : between).push_back(pair.speed / level);
    crosses.push_back(one >= 0 && one != other);
  }
  if (between.empty() || between.size() < fewest_between * groups.members.size() ||
      quantile(between, 0.9) > slow_below || quantile(inside, 0.25) < fast_from ||
      std::ranges::count(group_of, -1) > hosts / 4 || (groups.members.front().size() == 2 && hosts > 4))
    return std::nullopt;
  groups.speed = median(between) / median(inside);
  is_between = std::move(crosses);
  return groups;
}

}  // namespace collsim
