#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/parallel.hpp"
#include "engines/hockney/hockney.hpp"
#include "programs/job.hpp"
#include "simulation/approximation.hpp"

namespace collsim {

enum class Engine : std::uint8_t { Auto, Smpi, Flow, Hockney };

[[nodiscard]] const std::vector<std::string>& engine_names();
[[nodiscard]] std::string_view to_string(Engine engine);
[[nodiscard]] Engine parse_engine(std::string_view name);

/// What the user says in place of the platform's own Hockney parameters.
struct HockneyOverrides {
  std::vector<HockneyLine> lines;
  std::optional<Seconds> alpha;
  std::optional<ByteTime> beta;
  std::optional<ByteTime> gamma;

  [[nodiscard]] HockneyModel applied_to(const Machine& machine) const;
};

struct SimulationOptions {
  Engine engine = Engine::Auto;
  HockneyOverrides hockney;
  Workers workers;
  /// Start even if the estimate is hours, or more than the memory of this computer.
  bool force = false;
  /// Simulate only a sample of the rounds of a long regular schedule.
  bool approximate = false;
  /// How much of the work Auto repeats on SMPI, by its estimate.
  Seconds smpi_budget{5};
  /// After a stop, rows that are not done are marked so. Only if none is done is Cancelled thrown.
  bool keeps_finished_rows = false;

  [[nodiscard]] bool was_stopped() const { return keeps_finished_rows && workers.monitor.stop.stop_requested(); }
  /// Does work that the finished rows can do without.
  void until_stopped(const std::function<void()>& work) const;

  /// For use inside a task of `workers`.
  [[nodiscard]] SimulationOptions alone() const {
    SimulationOptions options = *this;
    options.workers = {.monitor = workers.monitor};
    return options;
  }
};

/// What the physics of a platform gives for one job, with nothing learnt from measurements.
struct Outcome {
  /// The engine whose time is reported; never Auto.
  Engine engine = Engine::Flow;
  Timing timing;
  Seconds hockney;
  bool hockney_is_exact = true;
  /// Where both ran: how far flow's t_max is from smpi's, as a share of it.
  std::optional<double> engine_difference;
  /// About how many messages of the timed calls were simulated.
  std::int64_t played_messages = 0;
  /// Whether the time is scaled up from a sample.
  bool is_approximate = false;
  bool is_done = true;
};

/// A job whose replay is settled.
struct PlannedJob {
  JobView job;
  Work work;
};

/// Settles how many calls and rounds of its program the job plays. The result refers to the job.
template <typename Kind>
[[nodiscard]] PlannedJob plan(Job<Kind>& job, const SimulationOptions& options) {
  const int most_rounds = options.approximate ? rounds_to_sample(job.machine->layout().ranks) : all_rounds;
  return {.job = job,
          .work = options.engine == Engine::Hockney ? job.program.work() : job.program.plan_replay(most_rounds)};
}

/// Work that would take hours, or not fit in memory.
class TooMuchWork : public InputError {
 public:
  using InputError::InputError;
};

/// Runs the jobs in parallel. Throws TooMuchWork before it starts.
[[nodiscard]] std::vector<Outcome> simulate(std::vector<PlannedJob> jobs, const SimulationOptions& options);

/// One job, in the caller's thread and with no progress shown.
template <typename Kind>
[[nodiscard]] Outcome simulate(Job<Kind> job, const SimulationOptions& options) {
  return simulate({plan(job, options)}, options.alone()).front();
}

}  // namespace collsim
