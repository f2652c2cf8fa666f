#pragma once

#include <span>

#include "simulation/shortcuts.hpp"

namespace collsim {

/// The whole time of a job, as smaller jobs suggest it.
struct Extrapolation {
  Timing timing;
  /// The share by which those jobs alone show it to be in doubt.
  double doubt = 0;
};

/// Ever larger parts of a job, each with about twice the messages of the one before.
struct Ladder {
  std::function<Job(int rung)> job_at;
  /// From `rungs_per_estimate` consecutive rungs.
  std::function<Extrapolation(std::span<const PlayedJob>)> estimate;
  int rungs_per_estimate = 1;
};

/// Climbs the ladder until two estimates in a row agree, and gives up before that has cost half of the job's `work`.
/// Absent if the first two would save too little.
[[nodiscard]] std::optional<Attempt> by_refinement(Shortcut shortcut, const Work& work, Ladder ladder);

}  // namespace collsim
