#pragma once

#include <span>
#include <vector>

#include "collectives/steps.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {

/// Some of a job's ranks, numbered from 0, as in a communicator.
class Subgroup {
 public:
  Subgroup(const Placement& job, std::vector<Rank> members);

  [[nodiscard]] std::span<const Rank> members() const { return members_; }
  /// In the group's own numbers.
  [[nodiscard]] const Placement& placement() const { return placement_; }
  /// The same steps, with the group's numbers turned into the job's. The group must outlive them.
  [[nodiscard]] Steps in_job(Steps steps) const;

 private:
  std::vector<Rank> members_;
  Placement placement_;
};

}  // namespace collsim
