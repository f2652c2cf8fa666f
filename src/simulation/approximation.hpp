#pragma once

#include "simulation/simulate.hpp"

// The time of a long regular schedule from a sample of its rounds. docs/performance.md gives the measured error.
namespace collsim {

/// On smpi, or else on flow. It scales nothing up.
[[nodiscard]] Timing play_on(Engine engine, const Job& job, const Monitor& monitor);

/// Runs a program that plays a sample, and the same with no rounds at all, and scales the difference up to all rounds
/// and calls. Any other program it just runs.
[[nodiscard]] Timing run_and_extrapolate(const Job& job, Engine engine, const Monitor& monitor = {});

}  // namespace collsim
