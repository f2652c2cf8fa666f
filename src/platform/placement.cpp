#include "platform/placement.hpp"

#include <algorithm>
#include <numeric>

namespace collsim {

Placement::Placement(const std::vector<NodeId>& nodes) : by_group_(nodes.size()), starts_{0} {
  std::vector<int> group_of_node(index(std::ranges::max(nodes)) + 1, -1);
  seats_.reserve(nodes.size());
  for (const NodeId node : nodes) {
    int& group = group_of_node[index(node)];
    if (group < 0) {
      group = node_count();
      leaders_.push_back(static_cast<Rank>(seats_.size()));
      starts_.push_back(0);
    }
    is_consecutive_ = is_consecutive_ && group == node_count() - 1;
    seats_.push_back({node, group, static_cast<int>(starts_[group + 1]++)});
  }
  most_on_a_node_ = static_cast<int>(std::ranges::max(starts_));
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::size_t rank = 0; rank < seats_.size(); ++rank) {
    by_group_[starts_[seats_[rank].group] + seats_[rank].position] = static_cast<Rank>(rank);
  }
}

Placement Placement::block(int ranks, int ranks_a_node) {
  std::vector<NodeId> nodes(ranks);
  for (int rank = 0; rank < ranks; ++rank) nodes[rank] = static_cast<NodeId>(rank / ranks_a_node);
  return Placement(nodes);
}

}  // namespace collsim
