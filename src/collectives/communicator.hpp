#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "collectives/step.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {

/// Some of a job's ranks, numbered from 0, with a context of their own. Several threads may use it at once.
class Communicator {
 public:
  /// All ranks of a job.
  explicit Communicator(std::shared_ptr<const Placement> placement);
  /// Some ranks of the world, in that order. Groups that share ranks and run at the same time need different `number`s.
  Communicator(const Communicator& world, const std::vector<Rank>& ranks, int number);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  [[nodiscard]] int size() const { return placement_->ranks(); }
  [[nodiscard]] Context context() const { return context_; }
  /// In its own numbers.
  [[nodiscard]] const Placement& placement() const { return *placement_; }
  /// The job's rank of each of its ranks; null if they are the same.
  [[nodiscard]] const Rank* members() const { return members_.empty() ? nullptr : members_.data(); }
  [[nodiscard]] Rank member(int rank) const { return members_.empty() ? Rank{rank} : members_[rank]; }

  /// Its ranks by socket, node or leaf.
  [[nodiscard]] const Partition& groups(Locality locality) const;
  /// The communicator of that rank's group, as from MPI_Comm_split_type. Like those below, it lasts as long as this
  /// one.
  [[nodiscard]] const Communicator& split(Locality locality, int rank) const;
  [[nodiscard]] const Communicator& largest_group(Locality locality) const;
  /// The lowest rank of each group.
  [[nodiscard]] const Communicator& leaders(Locality locality) const;
  /// One rank of each group: those with the same position in theirs as `rank`. Unless that is a leader, the groups must
  /// be equal.
  [[nodiscard]] const Communicator& across(Locality locality, int rank) const;
  [[nodiscard]] bool is_leader(Locality locality, int rank) const {
    return groups(locality).position_of(Rank{rank}) == 0;
  }
  /// Whether there are several groups, and several ranks in some.
  [[nodiscard]] bool is_divided_by(Locality locality) const;

  /// Null unless it came from `split`, `leaders` or `across`.
  [[nodiscard]] const Communicator* parent() const { return origin_.parent; }
  /// The number here of a member that has that rank in the parent.
  [[nodiscard]] int rank_from_parent(int rank) const;

 private:
  struct Origin {
    const Communicator* parent = nullptr;
    Locality locality{};
    bool is_across_groups = false;
  };
  struct Level;

  Communicator(const Communicator& from, std::span<const Rank> ranks, Context context, Origin origin);
  [[nodiscard]] const Level& level(Locality locality) const;

  std::vector<Rank> members_;
  std::shared_ptr<const Placement> placement_;
  Context context_ = Context::World;
  Origin origin_;
  /// Made when they are first asked for.
  mutable std::array<std::once_flag, locality_count> is_made_;
  mutable std::array<std::unique_ptr<const Level>, locality_count> levels_;
};

}  // namespace collsim
