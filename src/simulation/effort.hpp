#pragma once

#include <vector>

#include "programs/traffic.hpp"
#include "simulation/simulate.hpp"

namespace collsim {

/// The hockney engine counts messages one by one up to here, and estimates them beyond.
inline constexpr double most_messages_counted = 2e7;

/// What a run takes on one core of a current computer.
struct Effort {
  Seconds time;
  double memory = 0;
};

/// A formula of the work alone, so that `auto` makes the same choice everywhere.
[[nodiscard]] Effort effort_of(Engine engine, const Machine& machine, const Work& work);

/// Of the job as the options would plan it, for an engine other than `auto`.
[[nodiscard]] Effort effort_of(const Job& job, const SimulationOptions& options);

/// Of runs that share that many cores.
[[nodiscard]] Seconds wall_time(const std::vector<Effort>& efforts, int jobs);

/// A sentence on the flag that would most shorten that job.
[[nodiscard]] std::string_view advice_on_speed(const PlannedJob& planned, Engine engine);

/// The computer's, or less in a container or a batch job that has a limit.
[[nodiscard]] double usable_memory();

/// Returns how many of the runs fit in memory at a time. Throws InputError, with the estimate and the ways out, if they
/// would take hours or if one does not fit.
[[nodiscard]] int require_feasible(const std::vector<Effort>& efforts, const SimulationOptions& options);

/// The rows that `auto` repeats on SMPI, within the budget by their estimated effort. It takes one row of every
/// algorithm and layout before it takes a second of any, and never a row that moves no data.
[[nodiscard]] std::vector<std::size_t> choose_reference_rows(const std::vector<PlannedJob>& jobs, Seconds budget);

}  // namespace collsim
