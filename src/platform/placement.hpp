#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/units.hpp"

namespace collsim {

inline constexpr int max_ranks = 1 << 22;

/// Which rank is on which node. The job's nodes are numbered in the order of their lowest ranks.
class Placement {
 public:
  /// The node of each rank.
  explicit Placement(const std::vector<NodeId>& nodes);
  /// Fills node 0, then node 1, and so on.
  [[nodiscard]] static Placement block(int ranks, int ranks_a_node);

  [[nodiscard]] int ranks() const { return static_cast<int>(seats_.size()); }
  [[nodiscard]] NodeId node_of(Rank rank) const { return seats_[index(rank)].node; }
  /// The number of the rank's node among the job's nodes, and the rank's position on it.
  [[nodiscard]] int group_of(Rank rank) const { return seats_[index(rank)].group; }
  [[nodiscard]] int position_of(Rank rank) const { return seats_[index(rank)].position; }
  /// The ranks on one of the job's nodes, ascending.
  [[nodiscard]] std::span<const Rank> members(int group) const {
    return std::span<const Rank>(by_group_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }
  /// For each node, and once more at the end: how many ranks are on the nodes before it.
  [[nodiscard]] std::span<const std::int64_t> starts() const { return starts_; }
  /// The lowest rank of each node.
  [[nodiscard]] std::span<const Rank> leaders() const { return leaders_; }
  [[nodiscard]] int node_count() const { return static_cast<int>(leaders_.size()); }
  [[nodiscard]] int most_on_a_node() const { return most_on_a_node_; }
  /// Whether every node holds a run of consecutive ranks.
  [[nodiscard]] bool is_consecutive() const { return is_consecutive_; }

 private:
  struct Seat {
    NodeId node;
    int group;
    int position;
  };

  std::vector<Seat> seats_;
  std::vector<Rank> by_group_;
  std::vector<std::int64_t> starts_;
  std::vector<Rank> leaders_;
  int most_on_a_node_ = 0;
  bool is_consecutive_ = true;
};

}  // namespace collsim
