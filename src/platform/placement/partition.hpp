#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// Ranks divided into groups, such as those of each node. Groups are numbered in the order of their lowest ranks.
class Partition {
 public:
  /// Ranks of the same colour form a group, as in MPI_Comm_split.
  explicit Partition(const std::vector<std::int64_t>& colours);

  [[nodiscard]] int ranks() const { return static_cast<int>(memberships_.size()); }
  [[nodiscard]] int group_count() const { return static_cast<int>(leaders_.size()); }
  /// The rank's group, and its position in that.
  [[nodiscard]] int group_of(Rank rank) const { return memberships_[index(rank)].group; }
  [[nodiscard]] int position_of(Rank rank) const { return memberships_[index(rank)].position; }
  /// Ascending.
  [[nodiscard]] std::span<const Rank> members(int group) const {
    return std::span<const Rank>(by_group_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }
  /// For each group, and once more at the end: how many ranks are in the groups before it.
  [[nodiscard]] std::span<const std::int64_t> starts() const { return starts_; }
  /// The lowest rank of each group.
  [[nodiscard]] std::span<const Rank> leaders() const { return leaders_; }
  /// The first of those with the most ranks, and how many that are.
  [[nodiscard]] int largest_group() const { return largest_group_; }
  [[nodiscard]] int largest_size() const { return static_cast<int>(members(largest_group_).size()); }
  [[nodiscard]] bool has_equal_groups() const { return largest_size() * std::int64_t{group_count()} == ranks(); }
  /// All ranks, group after group, and a rank's place among them.
  [[nodiscard]] std::span<const Rank> by_group() const { return by_group_; }
  [[nodiscard]] int place_by_group(Rank rank) const {
    return static_cast<int>(starts_[group_of(rank)]) + position_of(rank);
  }
  /// Whether every group is a run of consecutive ranks.
  [[nodiscard]] bool is_consecutive() const { return is_consecutive_; }

 private:
  struct Membership {
    int group;
    int position;
  };

  std::vector<Membership> memberships_;
  std::vector<Rank> by_group_;
  std::vector<std::int64_t> starts_;
  std::vector<Rank> leaders_;
  int largest_group_ = 0;
  bool is_consecutive_ = true;
};

}  // namespace collsim
