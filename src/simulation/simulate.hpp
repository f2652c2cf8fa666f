#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/parallel.hpp"
#include "engines/flow/observer.hpp"
#include "engines/hockney/hockney.hpp"
#include "programs/job.hpp"
#include "simulation/shortcuts.hpp"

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
  /// Those that the time rests on.
  std::vector<Shortcut> shortcuts;
  bool is_done = true;
};

/// A job whose replay is settled.
struct PlannedJob {
  Job job;
  Work work;
};

/// Settles how many calls and rounds of its program the job plays. Throws InputError for a bad other job.
[[nodiscard]] PlannedJob plan(Job job, const SimulationOptions& options);
/// The same, with at most that many rounds of a long regular schedule.
[[nodiscard]] PlannedJob plan_sample(Job job, int most_rounds);
/// How many `--approximate` takes.
[[nodiscard]] int rounds_to_sample(int ranks);

/// Work that would take hours, or not fit in memory.
class TooMuchWork : public InputError {
 public:
  using InputError::InputError;
};

/// Runs the jobs in parallel. Throws TooMuchWork before it starts.
[[nodiscard]] std::vector<Outcome> simulate(std::vector<PlannedJob> jobs, const SimulationOptions& options);

/// One job, in the caller's thread and with no progress shown.
[[nodiscard]] Outcome simulate(Job job, const SimulationOptions& options);
/// The same on flow, for a variant of a job that has been simulated, so that it is not refused.
[[nodiscard]] Timing simulate_variant(PlannedJob planned, bool approximate, const Monitor& monitor);
[[nodiscard]] inline Timing simulate_variant(Job job, bool approximate, const Monitor& monitor) {
  return simulate_variant(plan_sample(std::move(job), all_rounds), approximate, monitor);
}
/// How many times as long the job, which took `time`, takes on each of the machines. Long schedules are sampled.
[[nodiscard]] std::vector<double> time_ratios(const Job& job, Seconds time,
                                              const std::vector<std::shared_ptr<const Machine>>& machines,
                                              const Monitor& monitor);
/// Plays on flow just the steps that a planned job has, and scales nothing up.
Timing observe(const Job& job, flow::Observer* observer, const Monitor& monitor);

}  // namespace collsim
