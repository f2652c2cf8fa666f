#include "simulation/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "platform/fabric/network.hpp"
#include "programs/all_jobs.hpp"
#include "programs/traffic.hpp"
#include "simulation/approximation.hpp"
#include "simulation/effort.hpp"

namespace collsim {
namespace {

struct Run {
  std::size_t row;
  Engine engine;
  Effort effort;
  /// On top of flow's, to check that.
  bool is_reference = false;
  /// Absent: it plays all that the job does.
  std::optional<Attempt> attempt;
  /// Absent after the run if a shortcut did not hold.
  std::optional<Timing> timing;
  bool is_approximate = false;
  /// Of the timed calls.
  double messages_played = 0;
};

Run whole_run(const std::vector<PlannedJob>& jobs, std::size_t row, Engine engine) {
  const Work& work = jobs[row].work;
  return {.row = row,
          .engine = engine,
          .effort = effort_of(engine, *jobs[row].job.machine, work),
          .messages_played = engine == Engine::Hockney ? 0 : work.messages * work.calls};
}

/// Only flow, and only with no endless job beside it, can tell the user where a workload's ranks are stuck.
void require_no_deadlock(const Job& job, Engine engine, const Monitor& monitor) {
  std::vector<Job> jobs = other_jobs_of(job);
  if (engine == Engine::Smpi || !jobs.empty())
    jobs.push_back(job.on(std::make_shared<const Machine>(job.machine->alone())));
  for (const Job& one : jobs) {
    if (one.program->ranks_differ()) static_cast<void>(run_on_flow(one, monitor));
  }
}

/// By how often Hockney's model has them repeat meanwhile.
double messages_of_other_jobs(const Job& job) {
  const auto time_of = [](const Job& one) {
    return closed_form(*one.program, hockney_model_of(*one.machine)).timing.max;
  };
  double messages = 0;
  for (const Job& other : other_jobs_of(job))
    messages +=
        other.program->work().messages * ((time_of(job) + head_start) / std::max(time_of(other), Seconds(1e-9)));
  return messages;
}

std::vector<Run> plan_runs(const std::vector<PlannedJob>& jobs, Engine engine, Seconds smpi_budget) {
  std::vector<Run> runs;
  for (std::size_t row = 0; row < jobs.size(); ++row) {
    Run& run = runs.emplace_back(whole_run(jobs, row, engine == Engine::Auto ? Engine::Flow : engine));
    if (run.engine != Engine::Hockney) run.attempt = choose_attempt(jobs[row].job, jobs[row].work);
    if (run.attempt) {
      run.messages_played *= run.attempt->share_played;
      run.effort.time = run.effort.time * run.attempt->share_played;
      // A steady state has as many messages in flight as the whole job.
      if (run.attempt->shortcut != Shortcut::SteadyState) run.effort.memory *= run.attempt->share_played;
    }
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
  if (planned.work.messages > most_messages_counted || planned.job.program->gathers_calls())
    return std::llround(planned.work.messages);
  std::int64_t messages = 0;
  const Program& program = *planned.job.program;
  for (std::size_t nth = 0; const Phase& phase : program.phases()) {
    for (int rank = 0; rank < program.world().size() && phase.call; ++rank) {
      Steps steps = program.steps_of(nth, rank);
      while (const Step* next = steps.next()) messages += next->sends() ? phase.repeats : 0;
    }
    ++nth;
  }
  return messages;
}

Timing run_on(Engine engine, const PlannedJob& planned, Timing closed_form, const Monitor& monitor) {
  if (engine != Engine::Hockney) return run_and_extrapolate(planned.job, engine, monitor);
  for (const Phase& phase : planned.job.program->phases()) {
    if (phase.call && phase.call->choice.algorithm != nullptr && !phase.call->choice.algorithm->has_formula())
      throw InputError("{} has no formula for the hockney engine; use flow", phase.call->choice.algorithm->name);
  }
  closed_form.messages = messages_of(planned);
  return closed_form;
}

constexpr double alike_within = 0.005;

bool are_alike(Seconds one, Seconds other) { return std::abs(one / other - 1) <= alike_within; }

/// A long call on GPUs is played with fewer and larger messages; see collectives/nccl. That gives the same time only if
/// every hop between nodes is like every other. A slow one holds up fewer ranks than it would with every slice.
bool merging_holds(const Job& job, const Timing& merged, const Monitor& monitor) {
  // No rank of a single call was held up more than another.
  if (merged.phases.size() == 1 && are_alike(merged.min, merged.max)) return true;
  const Machine& machine = *job.machine;
  if (!machine.network().faults.empty() || machine.platform().placement.background_load > 0 ||
      machine.has_neighbours() || !machine.layout().others().empty() || !machine.placement().has_equal_groups())
    return false;
  if (machine.network().fabric.switch_count() == 1) return true;
  const Timing unhindered = run_and_extrapolate(
      job.on(std::make_shared<const Machine>(machine.with_unlimited_fabric())), Engine::Flow, monitor);
  return are_alike(unhindered.max, merged.max) && are_alike(unhindered.mean, merged.mean);
}

PlannedJob with_every_slice(const Job& job) {
  const Job whole = job.on(std::make_shared<const Machine>(job.machine->with_every_slice()));
  return {.job = whole, .work = whole.program->work()};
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

std::optional<Timing> try_shortcut(Run& run, const Attempt& attempt, const Workers& workers) {
  SolverCounts counts;
  run.messages_played = 0;
  const auto play = [&](const std::vector<Job>& jobs) {
    std::vector<PlayedJob> played(jobs.size());
    std::vector<Task> tasks;
    for (std::size_t nth = 0; nth < jobs.size(); ++nth) {
      const Work work = jobs[nth].program->work();
      run.messages_played += work.messages * work.calls / jobs[nth].class_size;
      tasks.push_back({.work = work.messages, .run = [&, nth](const Monitor& monitor) {
                         played[nth] = {.job = jobs[nth], .timing = play_on(run.engine, jobs[nth], monitor)};
                       }});
    }
    workers.run(std::move(tasks));
    for (const PlayedJob& one : played) counts += one.timing.solver;
    return played;
  };
  std::optional<Timing> timing = attempt.run(play, workers);
  if (timing) timing->solver = counts;
  return timing;
}

void perform_runs(std::vector<Run>& runs, const std::vector<PlannedJob>& jobs, const std::vector<Outcome>& rows,
                  const SimulationOptions& options) {
  if (runs.empty()) return;
  const int cores_per_run = std::max(1, options.workers.jobs / static_cast<int>(runs.size()));
  std::vector<Effort> efforts;
  std::vector<Task> tasks;
  for (Run& run : runs) {
    const PlannedJob& planned = jobs[run.row];
    const auto perform = [&run, &planned, &rows, &options, cores_per_run](const Monitor& monitor) {
      if (run.engine != Engine::Hockney) require_no_deadlock(planned.job, run.engine, monitor);
      std::optional<Timing> timing = run.attempt
                                         ? try_shortcut(run, *run.attempt, {.jobs = cores_per_run, .monitor = monitor})
                                         : run_on(run.engine, planned, rows[run.row].timing, monitor);
      // Of a timed call only the last rank counts, which a slow hop holds up in either case.
      const bool has_timed_calls = run.attempt && run.attempt->shortcut == Shortcut::TimedCalls;
      run.is_approximate = timing && run.engine == Engine::Flow && planned.work.merges_slices && !has_timed_calls &&
                           !merging_holds(planned.job, *timing, monitor);
      if (!run.is_approximate || options.approximate) run.timing = std::move(timing);
    };
    efforts.push_back(run.effort);
    tasks.push_back({.work = run.effort.time.value(), .run = perform, .steps = run.messages_played});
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
  row.played_messages = std::llround(run.messages_played);
  row.is_done = true;
  row.shortcuts.clear();
  if (timing.solver.used_tolerance) row.shortcuts.push_back(Shortcut::CrowdedLinks);
  if (run.attempt) row.shortcuts.push_back(run.attempt->shortcut);
  if (work.merges_slices && run.engine == Engine::Flow) row.shortcuts.push_back(Shortcut::MergedSlices);
  if (work.is_sample) row.shortcuts.push_back(Shortcut::Sample);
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

int rounds_to_sample(int ranks) {
  constexpr int affordable_messages = 20'000'000;
  return std::clamp(affordable_messages / ranks, 64, 3072);
}

PlannedJob plan_sample(Job job, int most_rounds) {
  Work work = job.program->plan_replay(most_rounds);
  work.other_messages = messages_of_other_jobs(job);
  return {.job = std::move(job), .work = work};
}

PlannedJob plan(Job job, const SimulationOptions& options) {
  if (options.engine == Engine::Hockney) return {.job = job, .work = job.program->work()};
  const int most_rounds = options.approximate ? rounds_to_sample(job.machine->layout().ranks) : all_rounds;
  return plan_sample(std::move(job), most_rounds);
}

std::vector<Outcome> simulate(std::vector<PlannedJob> jobs, const SimulationOptions& options) {
  std::vector<Outcome> rows(jobs.size());
  std::ranges::transform(jobs, rows.begin(), [&](const PlannedJob& job) { return in_hockneys_model(job, options); });
  std::vector<Run> runs = plan_runs(jobs, options.engine, options.smpi_budget);
  perform_runs(runs, jobs, rows, options);
  std::vector<Run> in_full;

  for (const Run& run : runs) {
    if (run.timing || options.was_stopped()) continue;
    if (jobs[run.row].work.merges_slices) jobs[run.row] = with_every_slice(jobs[run.row].job);
    in_full.push_back(whole_run(jobs, run.row, run.engine));
  }
  perform_runs(in_full, jobs, rows, options);
  for (const std::vector<Run>* some : {&in_full, &runs}) {
    for (const Run& run : *some) record(run, jobs[run.row].work, rows[run.row]);
  }
  if (std::ranges::none_of(rows, &Outcome::is_done)) options.workers.monitor.throw_if_cancelled();
  return rows;
}

Outcome simulate(Job job, const SimulationOptions& options) {
  return simulate({plan(std::move(job), options)}, options.alone()).front();
}

Timing simulate_variant(PlannedJob planned, bool approximate, const Monitor& monitor) {
  return simulate({std::move(planned)},
                  {.engine = Engine::Flow, .workers = {.monitor = monitor}, .force = true, .approximate = approximate})
      .front()
      .timing;
}

std::vector<double> time_ratios(const Job& job, Seconds time,
                                const std::vector<std::shared_ptr<const Machine>>& machines, const Monitor& monitor) {
  constexpr int compared_rounds = 192;
  const PlannedJob sample = plan_sample(job, compared_rounds);
  // Samples are compared with a sample, so that most of their error cancels.
  if (sample.work.is_sample) time = simulate_variant(sample, true, monitor).max;
  return mapped(machines, [&](const std::shared_ptr<const Machine>& machine) {
    return simulate_variant(PlannedJob{sample.job.on(machine), sample.work}, true, monitor).max / time;
  });
}

Timing observe(const Job& job, flow::Observer* observer, const Monitor& monitor) {
  return run_on_flow(job, monitor, observer);
}

}  // namespace collsim
