#include "engines/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "engines/approximation.hpp"
#include "engines/effort.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/prediction.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "engines/traffic.hpp"
#include "engines/workload.hpp"

namespace collsim {
namespace {

constexpr Seconds smpi_budget{5};

struct Run {
  std::size_t row;
  Engine engine;
  Effort effort;
};

std::vector<Run> plan_runs(const std::vector<Outcome>& rows, const std::vector<Work>& works, Engine engine) {
  std::vector<Run> runs;
  std::vector<Run> candidates;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const Engine first = engine == Engine::Auto ? Engine::Flow : engine;
    runs.push_back({row, first, effort_of(first, rows[row].job, works[row])});
    if (works[row].largest_message < smpi_message_limit) {
      if (engine == Engine::Auto)
        candidates.push_back({row, Engine::Smpi, effort_of(Engine::Smpi, rows[row].job, works[row])});
    } else if (engine == Engine::Smpi) {
      throw InputError("a message of {} is past SMPI's limit of {}; use --engine flow",
                       format_memory(works[row].largest_message), format_size(smpi_message_limit));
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

Timing run_on(Engine engine, const Outcome& row, const Work& work) {
  if (engine == Engine::Flow) return run_whole(row.job, run_on_flow);
  if (engine == Engine::Smpi) return run_whole(row.job, run_on_smpi);
  const std::int64_t messages = work.messages <= most_messages_counted && !row.job.workload
                                    ? count_messages(row.job.choice, row.job.shape())
                                    : std::llround(work.messages);
  return {row.hockney, row.hockney, row.hockney, messages, row.timing.laps};
}

/// With what is known before any simulation.
Outcome in_hockneys_model(const Job& job, const HockneyModel& model) {
  Outcome row{.job = job};
  if (job.workload) {
    row.timing.laps = job.workload->laps_in(model);
    for (const Seconds lap : row.timing.laps) row.hockney += lap;
    return row;
  }
  const Shape shape = job.shape();
  const Cost cost = cost_of(job.choice, shape);
  row.decision = decide(job.choice, shape);
  row.hockney = model.time(cost) / static_cast<double>(traits(shape.collective).time_divisor);
  row.hockney_is_exact = cost.exact;
  return row;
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
  for (HockneyLine& line : model.lines) line = {line.from, alpha.value_or(line.alpha), beta.value_or(line.beta)};
  // The platform's reduction rate would be a hidden third parameter of a model that the user gives in full.
  const bool given_in_full = !lines.empty() || (alpha && beta);
  model.gamma = gamma.value_or(given_in_full ? ByteTime(0) : model.gamma);
  return model;
}

std::vector<Outcome> simulate(const std::vector<Job>& jobs, const SimulationOptions& options) {
  std::vector<Work> works;
  std::vector<Outcome> rows;
  for (const Job& job : jobs) {
    Outcome& row = rows.emplace_back(in_hockneys_model(job, options.hockney.applied_to(*job.machine)));
    works.push_back(plan_work(row.job, options));
    if (options.engine != Engine::Hockney) row.played_messages = std::llround(works.back().messages * row.job.calls);
  }
  const std::vector<Run> runs = plan_runs(rows, works, options.engine);
  Workers workers = options.workers;
  std::vector<Effort> efforts(runs.size());
  std::ranges::transform(runs, efforts.begin(), &Run::effort);
  workers.jobs = require_feasible(efforts, options);

  std::vector<Timing> timings(runs.size());
  std::vector<Task> tasks;
  tasks.reserve(runs.size());
  for (std::size_t nth = 0; nth < runs.size(); ++nth) {
    tasks.push_back({runs[nth].effort.time.value(),
                     [&, nth] { timings[nth] = run_on(runs[nth].engine, rows[runs[nth].row], works[runs[nth].row]); },
                     static_cast<double>(rows[runs[nth].row].played_messages)});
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
  apply_calibration(rows, options);
  return rows;
}

}  // namespace collsim
