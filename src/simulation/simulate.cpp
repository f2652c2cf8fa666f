#include "simulation/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "programs/traffic.hpp"
#include "simulation/approximation.hpp"
#include "simulation/effort.hpp"
#include "simulation/merged_slices.hpp"
#include "simulation/reference_rows.hpp"
#include "simulation/steady_state.hpp"

namespace collsim {
namespace {

struct Run {
  std::size_t row;
  Engine engine;
  Effort effort;
  /// On top of flow's, to check that.
  bool is_reference = false;
  /// Absent: it plays all that the job does.
  std::optional<SteadyStateSearch> search;
  /// Absent after the run if a shortcut did not hold.
  std::optional<Timing> timing;
  bool is_approximate = false;
};

Run whole_run(const std::vector<PlannedJob>& jobs, std::size_t row, Engine engine) {
  return {.row = row, .engine = engine, .effort = effort_of(engine, *jobs[row].job.machine, jobs[row].work)};
}

std::vector<Run> plan_runs(const std::vector<PlannedJob>& jobs, Engine engine, Seconds smpi_budget) {
  std::vector<Run> runs;
  for (std::size_t row = 0; row < jobs.size(); ++row) {
    Run& run = runs.emplace_back(whole_run(jobs, row, engine == Engine::Auto ? Engine::Flow : engine));
    if (run.engine == Engine::Flow) run.search = SteadyStateSearch::of(jobs[row].job, jobs[row].work);
    if (run.search) run.effort.time = run.effort.time * run.search->share_played();
    if (engine != Engine::Smpi) continue;
    require_smpi_can_run(*jobs[row].job.machine, "use --engine flow");
    if (jobs[row].work.largest_message >= smpi_message_limit) {
      throw InputError("a message of {} is past SMPI's limit of {}; use --engine flow",
                       format_memory(jobs[row].work.largest_message), format_size(smpi_message_limit));
    }
  }
  if (engine != Engine::Auto) return runs;
  for (const std::size_t row : choose_reference_rows(jobs, smpi_budget))
    runs.emplace_back(whole_run(jobs, row, Engine::Smpi)).is_reference = true;
  return runs;
}

std::int64_t messages_of(const PlannedJob& planned) {
  if (planned.work.messages > most_messages_counted) return std::llround(planned.work.messages);
  std::int64_t messages = 0;
  for (const Phase& phase : planned.job.program->phases()) {
    if (phase.call)
      messages += count_messages(phase.call->choice, phase.call->shape) * phase.call->groups * phase.repeats;
  }
  return messages;
}

Timing run_on(Engine engine, const PlannedJob& planned, Timing closed_form, const Monitor& monitor) {
  if (engine == Engine::Flow) return run_and_extrapolate(planned.job, run_on_flow, monitor);
  if (engine == Engine::Smpi) return run_and_extrapolate(planned.job, run_on_smpi, monitor);
  closed_form.messages = messages_of(planned);
  return closed_form;
}

/// With what is known before any simulation.
Outcome in_hockneys_model(const PlannedJob& planned, const SimulationOptions& options) {
  const HockneyTime form = closed_form(*planned.job.program, options.hockney.applied_to(*planned.job.machine));
  return {.timing = form.timing,
          .hockney = form.timing.max,
          .hockney_is_exact = form.is_exact,
          .is_approximate = planned.work.is_sample,
          .is_done = false};
}

double messages_played(const Run& run, const Work& work) {
  if (run.engine == Engine::Hockney) return 0;
  return work.messages * work.calls * (run.search ? run.search->share_played() : 1);
}

void perform_runs(std::vector<Run>& runs, const std::vector<PlannedJob>& jobs, const std::vector<Outcome>& rows,
                  const SimulationOptions& options) {
  if (runs.empty()) return;
  std::vector<Effort> efforts;
  std::vector<Task> tasks;
  for (Run& run : runs) {
    const PlannedJob& planned = jobs[run.row];
    const auto perform = [&run, &planned, &rows, &options](const Monitor& monitor) {
      std::optional<Timing> timing =
          run.search ? run.search->run(monitor) : run_on(run.engine, planned, rows[run.row].timing, monitor);
      run.is_approximate = timing && run.engine == Engine::Flow && planned.work.merges_slices &&
                           !merging_holds(planned.job, *timing, monitor);
      if (!run.is_approximate || options.approximate) run.timing = std::move(timing);
    };
    efforts.push_back(run.effort);
    tasks.push_back({.work = run.effort.time.value(), .run = perform, .steps = messages_played(run, planned.work)});
  }
  Workers workers = options.workers;
  workers.jobs = require_feasible(efforts, options);
  const Run& longest = std::ranges::max(runs, {}, [](const Run& run) { return run.effort.time; });
  const Forecast forecast{.wall_time = wall_time(efforts, workers.jobs),
                          .advice = advice_on_speed(jobs[longest.row], longest.engine)};
  options.until_stopped([&] { workers.run(std::move(tasks), forecast); });
}

void record(const Run& run, const Work& work, Outcome& row) {
  if (!run.timing) return;
  const Timing& timing = *run.timing;
  if (run.is_reference && row.is_done)
    row.engine_difference = timing.max > Seconds(0) ? std::abs(row.timing.max / timing.max - 1) : 0;
  row.is_approximate = row.is_approximate || run.is_approximate;
  row.engine = run.engine;
  row.timing = timing;
  row.played_messages = std::llround(messages_played(run, work));
  row.is_done = true;
}

}  // namespace

const std::vector<std::string>& engine_names() {
  static const std::vector<std::string> names{"auto", "smpi", "flow", "hockney"};
  return names;
}

std::string_view to_string(Engine engine) { return engine_names()[index(engine)]; }

Engine parse_engine(std::string_view name) { return static_cast<Engine>(find_name(name, engine_names(), "engine")); }

HockneyModel HockneyOverrides::applied_to(const Machine& machine) const {
  HockneyModel model = hockney_model_of(machine);
  if (!lines.empty()) model.lines = lines;
  for (HockneyLine& line : model.lines)
    line = {.from = line.from, .alpha = alpha.value_or(line.alpha), .beta = beta.value_or(line.beta)};
  // The platform's reduction rate would be a hidden third parameter of a model that the user gives in full.
  const bool given_in_full = !lines.empty() || (alpha && beta);
  model.gamma = gamma.value_or(given_in_full ? ByteTime(0) : model.gamma);
  return model;
}

void SimulationOptions::until_stopped(const std::function<void()>& work) const {
  try {
    work();
  } catch (const Cancelled&) {
    if (!keeps_finished_rows) throw;
  }
}

std::vector<Outcome> simulate(std::vector<PlannedJob> jobs, const SimulationOptions& options) {
  std::vector<Outcome> rows(jobs.size());
  std::ranges::transform(jobs, rows.begin(), [&](const PlannedJob& job) { return in_hockneys_model(job, options); });
  std::vector<Run> runs = plan_runs(jobs, options.engine, options.smpi_budget);
  perform_runs(runs, jobs, rows, options);
  std::vector<Run> in_full;
  std::vector<std::unique_ptr<Program>> unmerged(jobs.size());
  for (const Run& run : runs) {
    if (run.timing || options.was_stopped()) continue;
    if (jobs[run.row].work.merges_slices) jobs[run.row] = with_every_slice(jobs[run.row].job, unmerged[run.row]);
    in_full.push_back(whole_run(jobs, run.row, run.engine));
  }
  perform_runs(in_full, jobs, rows, options);
  for (const std::vector<Run>* some : {&in_full, &runs}) {
    for (const Run& run : *some) record(run, jobs[run.row].work, rows[run.row]);
  }
  if (std::ranges::none_of(rows, &Outcome::is_done)) options.workers.monitor.throw_if_cancelled();
  return rows;
}

}  // namespace collsim
