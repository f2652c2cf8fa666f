#include "analysis/sweep/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "analysis/load_bound.hpp"
#include "engines/workload.hpp"
#include "platform/fabric/network.hpp"

namespace collsim {
namespace {

/// A resource that is busy for less of the run than this is not what holds it up.
constexpr double least_busy_share = 0.3;
/// A part is blamed if the run is faster by this factor without it. A run this near its bound cannot be.
constexpr double blame_factor = 1.1;

/// The job itself has been run, so this is not refused.
Seconds time_on(Job job, Machine machine) {
  job.machine = std::make_shared<const Machine>(std::move(machine));
  return simulate({job}, {.engine = Engine::Flow, .force = true}).front().timing.max;
}

std::optional<Seconds> time_when_spread(const Job& job) {
  const Machine& machine = *job.machine;
  if (machine.network().rule == RoutingRule::Adaptive) return std::nullopt;
  if (!fits_routing_tables(machine.network().fabric)) return std::nullopt;
  Platform adaptive = machine.platform();
  adaptive.fabric.routing = RoutingRule::Adaptive;
  return time_on(job, *job.machine_on(adaptive));
}

/// By experiment: does a boundless fabric help, and if so, would better routes have done?
void find_bottleneck(const Outcome& outcome, RunRecord& record) {
  const Job& job = outcome.job;
  LoadBound bound = load_bound(job);
  bound.time = bound.time * outcome.correction();
  const Fabric& fabric = job.machine->network().fabric;
  record.bound = bound.time;
  record.bottleneck = bound.time > record.t_max * least_busy_share ? bound.resource : "latency and waiting";
  if (fabric.switch_count() == 1 || record.t_max <= bound.time * blame_factor) return;
  if (record.t_max <= time_on(job, job.machine->with_boundless_fabric()) * blame_factor) return;
  record.spread = time_when_spread(job);
  const bool routes_collide = record.spread && record.t_max > *record.spread * blame_factor;
  record.bottleneck = routes_collide ? "routing collisions" : name_of_inner_links(*job.machine);
}

SweepRow summarise_line(const SweepLine& line, const std::vector<RunRecord>& records) {
  const RunRecord& first = records[line.runs.front()];
  SweepRow row{.line = &line,
               .mean = {.algorithm = first.algorithm, .correction = first.correction, .evidence = first.evidence},
               .least = first.t_max};
  const double count = static_cast<double>(line.runs.size());
  std::map<std::string, int> bottlenecks;
  Seconds bound;
  Seconds spread;
  bool any_spread = false;
  for (const std::size_t run : line.runs) {
    const RunRecord& record = records[run];
    row.mean.t_min += record.t_min / count;
    row.mean.t_max += record.t_max / count;
    row.mean.t_avg += record.t_avg / count;
    bound += record.bound.value_or(Seconds(0)) / count;
    spread += record.spread.value_or(record.t_max) / count;
    if (record.communication_share)
      row.mean.communication_share = row.mean.communication_share.value_or(0) + *record.communication_share / count;
    any_spread = any_spread || record.spread.has_value();
    row.least = std::min(row.least, record.t_max);
    row.most = std::max(row.most, record.t_max);
    ++bottlenecks[record.bottleneck];
  }
  if (first.bound) row.mean.bound = bound;
  if (any_spread) row.mean.spread = spread;
  row.mean.bottleneck =
      std::ranges::max_element(bottlenecks, {}, [](const auto& entry) { return entry.second; })->first;
  double squares = 0;
  for (const std::size_t run : line.runs) squares += std::pow((records[run].t_max - row.mean.t_max).value(), 2);
  if (row.least < row.most) row.deviation = Seconds(std::sqrt(squares / (count - 1)));
  return row;
}

void compare(std::span<SweepRow> rows) {
  // Times this close are the same time.
  constexpr double tie = 1.001;
  const auto baseline = std::ranges::find_if(rows, [](const SweepRow& row) { return row.line->is_baseline; });
  const auto cost_of = [](const SweepRow* row) { return row->line->inventory.cost.value_or(0); };
  const bool are_corrected_alike =
      std::ranges::all_of(rows, [&](const SweepRow& row) { return row.mean.evidence == rows.front().mean.evidence; });
  const auto time_of = [=](const SweepRow* row) {
    return row->mean.t_max / (are_corrected_alike ? 1 : row->mean.correction);
  };
  std::vector<SweepRow*> priced;
  for (SweepRow& row : rows) {
    row.is_compared_uncorrected = !are_corrected_alike;
    if (row.line->inventory.cost) priced.push_back(&row);
    if (baseline == rows.end()) continue;
    if (baseline->mean.t_max > Seconds(0)) row.time_ratio = time_of(&row) / time_of(&*baseline);
    if (row.line->inventory.cost && cost_of(&*baseline) > 0) row.cost_ratio = cost_of(&row) / cost_of(&*baseline);
  }
  std::ranges::sort(priced, {}, [&](const SweepRow* row) { return std::pair(cost_of(row), time_of(row)); });
  const SweepRow* leader = nullptr;
  for (SweepRow* row : priced) {
    if (leader == nullptr || time_of(row) * tie < time_of(leader)) leader = row;
    row->is_best_for_cost = cost_of(row) == cost_of(leader) && time_of(row) <= time_of(leader) * tie;
  }
}

}  // namespace

RunRecord perform_run(const SweepPlan& plan, const SweepRun& run, bool force) {
  const Scenario& scenario = plan.scenarios[run.scenario];
  const Outcome outcome = simulate({plan.job_of(run)}, scenario.options({}, force)).front();
  RunRecord record{"workload", outcome.timing.min, outcome.timing.max, outcome.timing.mean, "not known"};
  if (const Workload* workload = outcome.job.workload.get()) {
    const std::vector<Seconds> times = workload->times_of_phases(outcome.timing.laps);
    record.bottleneck = workload->phases()[std::ranges::max_element(times) - times.begin()].name;
    record.communication_share = workload->communication_share(outcome.timing.laps);
    return record;
  }
  record.algorithm = to_string(outcome.decision.actual);
  record.correction = outcome.correction();
  record.evidence = outcome.prediction ? outcome.prediction->evidence : 0;
  if (scenario.engine != Engine::Hockney && outcome.job.calls_are_apart() && !outcome.is_approximate())
    find_bottleneck(outcome, record);
  return record;
}

std::vector<SweepRow> summarise_sweep(const SweepPlan& plan, const std::vector<RunRecord>& records) {
  std::vector<SweepRow> rows;
  rows.reserve(plan.lines.size());
  for (const SweepLine& line : plan.lines) rows.push_back(summarise_line(line, records));
  for (const std::span<SweepRow> point : points_of(std::span(rows))) compare(point);
  return rows;
}

}  // namespace collsim
