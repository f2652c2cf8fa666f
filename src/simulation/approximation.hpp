#pragma once

#include <functional>

#include "core/parallel.hpp"
#include "programs/job.hpp"

// The time of a long regular schedule from a sample of its rounds. docs/performance.md gives the measured error.
namespace collsim {

/// How many rounds `--approximate` takes.
[[nodiscard]] int rounds_to_sample(int ranks);

/// Runs a program that plays a sample, and the same with no rounds at all, and scales the difference up to all rounds
/// and calls. Any other program it just runs.
[[nodiscard]] Timing run_and_extrapolate(const JobView& job,
                                         const std::function<Timing(const JobView&, const Monitor&)>& engine,
                                         const Monitor& monitor = {});

}  // namespace collsim
