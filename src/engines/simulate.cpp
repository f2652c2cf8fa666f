#include "engines/simulate.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "engines/traffic.hpp"

namespace collsim {
namespace {

const std::vector<std::string>& engine_names() {
  static const std::vector<std::string> names{"auto", "smpi", "flow", "hockney"};
  return names;
}

constexpr Seconds smpi_budget{5};
constexpr Seconds longest_run{2 * 3600};
/// The hockney engine counts messages one by one up to here, and estimates them beyond.
constexpr double most_messages_counted = 2e7;

/// What a run takes on one core of a current computer. These are formulas of the work alone, so that `auto` makes the
/// same choice everywhere.
struct Effort {
  Seconds time;
  double memory = 0;
};

Effort effort_of(Engine engine, const Job& job, const Work& work) {
  const double ranks = job.machine->placement().ranks();
  const double strands = job.machine->strands();
  const double links = job.machine->link_count();
  const double barrier = separates_calls(job.method, job.operation.collective) ? ranks * std::log2(ranks) : 0;
  const double messages = job.calls * (work.messages + barrier);
  // Where ranks post many messages at once, flow solves the sharing of all busy pairs of nodes again for most of them.
  const double nodes = job.machine->placement().node_count();
  const double tangled_pairs =
      std::min(nodes * nodes, std::max(0.0, work.in_flight - ranks) * (nodes / ranks) * (nodes / ranks));
  switch (engine) {
    case Engine::Flow:
      return {Seconds(messages * (2e-7 + 1e-8 * tangled_pairs) + 1e-7 * links + 2e-6 * ranks),
              3e3 * ranks + 150 * (work.in_flight + links)};
    // SMPI searches its queues and solves all sharing again for each message, so it slows with those in flight.
    case Engine::Smpi:
      return {Seconds(0.02 + 1e-4 * ranks + 1e-5 * links +
                      messages * (2.5e-5 + 5e-9 * work.in_flight * strands + 1e-8 * strands * strands)),
              2e7 + 9e4 * ranks + 1e3 * links + 3e3 * work.in_flight + 200 * work.distinct_pairs};
    default: return {Seconds(2e-8 * std::min(work.messages, most_messages_counted))};
  }
}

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

/// Returns how many runs fit in memory at a time.
int require_feasible(const std::vector<Run>& runs, const SimulationOptions& options) {
  Seconds total;
  Effort most;
  for (const Run& run : runs) {
    total += run.effort.time;
    most = {std::max(most.time, run.effort.time), std::max(most.memory, run.effort.memory)};
  }
  const double memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  const int jobs = static_cast<int>(std::clamp<double>(memory / (most.memory + 1), 1, options.workers.jobs));
  const Seconds wall = std::max(most.time, total / static_cast<double>(jobs));
  const std::string way_out = fmt::format("Use fewer ranks or sizes, --engine {}, or --force to start anyway",
                                          options.engine == Engine::Smpi ? "flow" : "hockney");
  if (!options.force && most.memory > memory) {
    throw InputError("this would need about {:.3g} GiB of memory, and the computer has {:.3g}. {}",
                     most.memory / GiB.real(), memory / GiB.real(), way_out);
  }
  if (!options.force && wall > longest_run)
    throw InputError("this would take about {:.1f} hours. {}", wall.value() / 3600, way_out);
  return jobs;
}

Timing run_on(Engine engine, const Outcome& row, const Work& work) {
  if (engine == Engine::Flow) return run_on_flow(row.job);
  if (engine == Engine::Smpi) return run_on_smpi(row.job);
  const std::int64_t messages = work.messages <= most_messages_counted ? count_messages(row.job.choice, row.job.shape())
                                                                       : std::llround(work.messages);
  return {row.hockney, row.hockney, row.hockney, messages};
}

Outcome prepare(const Job& job, const Work& work, const SimulationOptions& options) {
  const Shape shape = job.shape();
  const Cost cost = cost_of(job.choice, shape);
  Outcome row{.job = job, .decision = decide(job.choice, shape), .hockney_is_exact = cost.exact};
  row.hockney =
      options.hockney.applied_to(*job.machine).time(cost) / static_cast<double>(traits(shape.collective).time_divisor);
  if (options.engine != Engine::Hockney)
    row.job.calls = calls_to_replay(job.method, shape.collective, job.operation.bytes, work.messages);
  return row;
}

}  // namespace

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
    works.push_back(estimate_work(job.choice, job.shape()));
    rows.push_back(prepare(job, works.back(), options));
  }
  const std::vector<Run> runs = plan_runs(rows, works, options.engine);
  Workers workers = options.workers;
  workers.jobs = require_feasible(runs, options);

  std::vector<Timing> timings(runs.size());
  std::vector<Task> tasks;
  tasks.reserve(runs.size());
  for (std::size_t nth = 0; nth < runs.size(); ++nth) {
    tasks.push_back({runs[nth].effort.time.value(),
                     [&, nth] { timings[nth] = run_on(runs[nth].engine, rows[runs[nth].row], works[runs[nth].row]); }});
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
