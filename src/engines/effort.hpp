#pragma once

#include <vector>

#include "engines/simulate.hpp"
#include "engines/traffic.hpp"

namespace collsim {

/// The hockney engine counts messages one by one up to here, and estimates them beyond.
inline constexpr double most_messages_counted = 2e7;

/// What a run takes on one core of a current computer.
struct Effort {
  Seconds time;
  double memory = 0;
};

/// A formula of the work alone, so that `auto` makes the same choice everywhere.
[[nodiscard]] Effort effort_of(Engine engine, const Job& job, const Work& work);

/// Sets the job's calls and sample as the options ask, and returns the work of one call.
Work plan_work(Job& job, const SimulationOptions& options);
/// Both together, for an engine other than `auto`.
Effort plan_effort(Job& job, const SimulationOptions& options);

/// The computer's, or less in a container or a batch job that has a limit.
[[nodiscard]] double usable_memory();

/// Returns how many of the runs fit in memory at a time. Throws InputError, with the estimate and the ways out, if they
/// would take hours or if one does not fit.
[[nodiscard]] int require_feasible(const std::vector<Effort>& efforts, const SimulationOptions& options);

}  // namespace collsim
