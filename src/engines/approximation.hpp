#pragma once

#include <functional>

#include "engines/job.hpp"
#include "engines/traffic.hpp"

// The time of a long regular schedule from a sample of its rounds. docs/performance.md gives the measured error.
namespace collsim {

/// How many rounds `--approximate` takes.
[[nodiscard]] int rounds_to_sample(int ranks);

/// Limits the job to that many rounds, if it has a longer schedule. Says whether it had.
bool take_sample(Job& job, int most_rounds);

/// Sets how many calls the job replays, takes the sample, and returns the work that is left of one call.
Work plan_replay(Job& job, int most_rounds);

/// Runs a job that takes a sample, and the same job with no rounds at all, and scales the difference up to all rounds.
/// Any other job it just runs.
[[nodiscard]] Timing run_whole(const Job& job, const std::function<Timing(const Job&)>& engine);

}  // namespace collsim
