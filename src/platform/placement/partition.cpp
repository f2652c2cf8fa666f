#include "platform/placement/partition.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <numeric>

namespace collsim {

Partition::Partition(const std::vector<std::int64_t>& colours) : by_group_(colours.size()), starts_{0} {
  absl::flat_hash_map<std::int64_t, int> group_of_colour;
  memberships_.reserve(colours.size());
  for (const std::int64_t colour : colours) {
    const auto [known, is_new] = group_of_colour.try_emplace(colour, group_count());
    const int group = known->second;
    if (is_new) {
      leaders_.push_back(static_cast<Rank>(memberships_.size()));
      starts_.push_back(0);
    }
    is_consecutive_ = is_consecutive_ && group == group_count() - 1;
    memberships_.push_back({.group = group, .position = static_cast<int>(starts_[group + 1]++)});
  }
  largest_group_ = static_cast<int>(std::ranges::max_element(starts_) - starts_.begin()) - 1;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::size_t rank = 0; rank < memberships_.size(); ++rank)
    by_group_[starts_[memberships_[rank].group] + memberships_[rank].position] = static_cast<Rank>(rank);
}

}  // namespace collsim
