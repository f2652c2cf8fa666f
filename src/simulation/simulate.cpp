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

namespace collsim {
namespace {

struct Run {
  std::size_t row;
  Engine engine;
  Effort effort;
};

std::vector<Run> plan_runs(const std::vector<PlannedJob>& jobs, Engine engine, Seconds smpi_budget) {
  std::vector<Run> runs;
  std::vector<Run> candidates;
  for (std::size_t row = 0; row < jobs.size(); ++row) {
    const Engine first = engine == Engine::Auto ? Engine::Flow : engine;
    runs.push_back({.row = row, .engine = first, .effort = effort_of(first, *jobs[row].job.machine, jobs[row].work)});
    if (jobs[row].work.largest_message < smpi_message_limit) {
      if (engine == Engine::Auto)
        candidates.push_back({.row = row,
                              .engine = Engine::Smpi,
                              .effort = effort_of(Engine::Smpi, *jobs[row].job.machine, jobs[row].work)});
    } else if (engine == Engine::Smpi) {
      throw InputError("a message of {} is past SMPI's limit of {}; use --engine flow",
                       format_memory(jobs[row].work.largest_message), format_size(smpi_message_limit));
    }
  }
  std::ranges::stable_sort(candidates, {}, [](const Run& run) { return run.effort.time; });
  Seconds spent;
  for (const Run& candidate : candidates) {
    spent += candidate.effort.time;
    if (spent <= smpi_budget) runs.push_back(candidate);
  }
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
          .played_messages =
              options.engine == Engine::Hockney ? 0 : std::llround(planned.work.messages * planned.work.calls),
          .is_approximate = planned.work.is_sample};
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

std::vector<Outcome> simulate(const std::vector<PlannedJob>& jobs, const SimulationOptions& options) {
  std::vector<Outcome> rows(jobs.size());
  std::ranges::transform(jobs, rows.begin(), [&](const PlannedJob& job) { return in_hockneys_model(job, options); });
  const std::vector<Run> runs = plan_runs(jobs, options.engine, options.smpi_budget);
  Workers workers = options.workers;
  std::vector<Effort> efforts(runs.size());
  std::ranges::transform(runs, efforts.begin(), &Run::effort);
  workers.jobs = require_feasible(efforts, options);

  std::vector<Timing> timings(runs.size());
  std::vector<Task> tasks;
  tasks.reserve(runs.size());
  for (std::size_t nth = 0; nth < runs.size(); ++nth) {
    const std::size_t row = runs[nth].row;
    const auto run = [&, nth, row](const Monitor& monitor) {
      timings[nth] = run_on(runs[nth].engine, jobs[row], rows[row].timing, monitor);
    };
    tasks.push_back(
        {.work = runs[nth].effort.time.value(), .run = run, .steps = static_cast<double>(rows[row].played_messages)});
  }
  workers.run(std::move(tasks));

  for (std::size_t nth = 0; nth < runs.size(); ++nth) {
    Outcome& row = rows[runs[nth].row];
    const Timing& timing = timings[nth];
    if (nth >= rows.size())
      row.engine_difference = timing.max > Seconds(0) ? std::abs(row.timing.max / timing.max - 1) : 0;
    row.engine = runs[nth].engine;
    row.timing = timing;
  }
  return rows;
}

}  // namespace collsim
