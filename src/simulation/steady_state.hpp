#pragma once

#include <optional>

#include "core/parallel.hpp"
#include "programs/job.hpp"

namespace collsim {

/// A long ring repeats one round, and soon every further round takes every rank the same time. The search plays none,
/// a few, and twice as many rounds on flow. If they show that state, the whole time follows without playing the rest.
struct SteadyStateSearch {
  /// Absent if the platform is to be solved exactly, or if the job is no such ring.
  [[nodiscard]] static std::optional<SteadyStateSearch> of(const Job& job, const Work& work);

  /// Absent if there is no steady state by then.
  [[nodiscard]] std::optional<Timing> run(const Monitor& monitor) const;

  Job ring;
  int few_rounds = 0;
  /// Of the job's messages.
  double share_played = 0;
};

}  // namespace collsim
