#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "programs/job.hpp"

namespace collsim {

/// What makes a simulation quicker than playing every message exactly. docs/performance.md says when each is valid.
enum class Shortcut : std::uint8_t {
  CrowdedLinks,
  Symmetry,
  SteadyState,
  ThinnedShifts,
  SampledIterations,
  TimedCalls,
  MergedSlices,
  Sample
};

[[nodiscard]] std::string_view to_string(Shortcut shortcut);

struct PlayedJob {
  Job job;
  Timing timing;
};

/// Plays jobs on some engine, just as they are, and side by side if cores are idle.
using PlayJobs = std::function<std::vector<PlayedJob>(const std::vector<Job>&)>;

/// A way to a job's time through smaller jobs, on either engine.
struct Attempt {
  Shortcut shortcut;
  /// Of the job's messages, if it succeeds at once.
  double share_played = 1;
  /// Absent if the shortcut turns out not to hold.
  std::function<std::optional<Timing>(const PlayJobs&, const Workers&)> run;
};

/// The one that promises to play least. Absent if there is none, or if the platform is to be solved
/// exactly.
[[nodiscard]] std::optional<Attempt> choose_attempt(const Job& job, const Work& work);

// Each is absent for a job that it does not suit.

/// One rank for each class of ranks that do the same on the same hardware.
[[nodiscard]] std::optional<Attempt> by_symmetry(const Job& job);
/// The first rounds of a long ring, turns of a workload's repeats or segments of a pipeline, until each adds the same
/// time.
[[nodiscard]] std::optional<Attempt> by_steady_rounds(const Job& job, const Work& work);
[[nodiscard]] std::optional<Attempt> by_steady_turns(const Job& job, const Work& work);
[[nodiscard]] std::optional<Attempt> by_steady_segments(const Job& job, const Work& work);
/// A few shifts of each all-to-all in the place of all; see Thinning.
[[nodiscard]] std::optional<Attempt> by_thinning(const Job& job, const Work& work);
/// A few of the like iterations of a long recording in the place of all; see Stretch.
[[nodiscard]] std::optional<Attempt> by_sampled_iterations(const Job& job, const Work& work);
/// Each distinct call of a ScheduledProgram once, and then its schedule with those times.
[[nodiscard]] std::optional<Attempt> by_timed_calls(const Job& job, const Work& work);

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
