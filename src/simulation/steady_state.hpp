#pragma once

#include <optional>

#include "core/parallel.hpp"
#include "programs/job.hpp"

namespace collsim {

/// A long ring repeats one round, and soon every further round takes every rank the same time. The search plays none,
/// a few, and twice as many rounds on flow. If they show that state, the whole time follows without playing the rest.
class SteadyStateSearch {
 public:
  /// Absent if the platform is to be solved exactly, or if the job is no such ring.
  [[nodiscard]] static std::optional<SteadyStateSearch> of(const Job& job, const Work& work);

  /// Of the job's messages.
  [[nodiscard]] double share_played() const { return share_played_; }
  /// Absent if there is no steady state by then.
  [[nodiscard]] std::optional<Timing> run(const Monitor& monitor) const;

 private:
  SteadyStateSearch(Job job, int rounds, double share_played)
      : job_(std::move(job)), rounds_(rounds), share_played_(share_played) {}

  Job job_;
  int rounds_;
  double share_played_;
};

}  // namespace collsim
