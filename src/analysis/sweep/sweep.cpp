#include "analysis/sweep/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "analysis/load_bound.hpp"
#include "platform/fabric/network.hpp"
#include "prediction/workbench.hpp"
#include "programs/workload.hpp"

namespace collsim {
namespace {

/// A resource that is busy for less of the run than this is not what holds it up.
constexpr double least_busy_share = 0.3;
/// A part is blamed if the run is faster by this factor without it. A run this near its bound cannot be.
constexpr double blame_factor = 1.1;

/// Of a variant of a job that has been run, so it is not refused.
Seconds time_of_variant(const CollectiveJob& job, const Monitor& monitor) {
  return simulate(job, {.engine = Engine::Flow, .workers = {.monitor = monitor}, .force = true}).timing.max;
}

/// By experiment: does unlimited bandwidth between switches help, and if so, would better routes have done?
void find_bottleneck(const CollectivePrediction& prediction, RunRecord& record, const Monitor& monitor) {
  const CollectiveJob& job = prediction.job;
  const Network& network = job.machine->network();
  const Seconds time = prediction.simulated.timing.max;
  const LoadBound bound = load_bound(job);
  record.bound = bound.time * prediction.correction();
  record.bottleneck = bound.time > time * least_busy_share ? bound.resource : "latency and waiting";
  if (network.fabric.switch_count() == 1 || time <= bound.time * blame_factor) return;
  if (time <= time_of_variant(job.on(std::make_shared<const Machine>(job.machine->with_unlimited_fabric())), monitor) *
                  blame_factor)
    return;
  record.bottleneck = name_of_inner_links(*job.machine);
  if (network.rule == RoutingRule::Adaptive || network.is_partial() || !fits_routing_tables(network.fabric)) return;
  Platform adaptive = job.machine->platform();
  adaptive.fabric.routing = RoutingRule::Adaptive;
  const Seconds spread = time_of_variant(job.on(adaptive), monitor);
  record.spread = spread * prediction.correction();
  if (time > spread * blame_factor) record.bottleneck = "routing collisions";
}

RunRecord record_of(const PredictedTime& predicted) {
  RunRecord record{.t_min = predicted.timing.min,
                   .t_max = predicted.timing.max,
                   .t_avg = predicted.timing.mean,
                   .bottleneck = "not known"};
  if (const std::optional<Adjustment>& adjustment = predicted.adjustment) {
    record.correction = adjustment->correction;
    record.evidence = adjustment->evidence;
    record.t_low = record.t_max * adjustment->low;
    record.t_high = record.t_max * adjustment->high;
  }
  return record;
}

RunRecord record_of_workload(const WorkloadPrediction& prediction) {
  const std::vector<Seconds>& times = prediction.timing.phases;
  RunRecord record = record_of(prediction);
  record.algorithm = "workload";
  record.bottleneck = prediction.job.program.entries()[std::ranges::max_element(times) - times.begin()].name;
  record.communication_share = prediction.job.program.communication_share(prediction.timing);
  return record;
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
    if (record.t_low) row.mean.t_low = row.mean.t_low.value_or(Seconds(0)) + *record.t_low / count;
    if (record.t_high) row.mean.t_high = row.mean.t_high.value_or(Seconds(0)) + *record.t_high / count;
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

RunRecord perform_run(const SweepPlan& plan, const SweepRun& run, bool force, const Monitor& monitor) {
  const Scenario& scenario = plan.scenarios[run.scenario];
  const SimulationOptions options = scenario.options({.monitor = monitor}, force);
  Workbench bench(scenario.platform, scenario.cache);
  if (scenario.workload) {
    const Site& site = bench.site(run.layout, scenario.library);
    const WorkloadJob job{.machine = site.machine, .program = Workload(*scenario.workload, site.world, site.library)};
    return record_of_workload(predict(job, options));
  }
  CollectiveJob job = bench.job(run.layout, scenario.library, run.operation, scenario.method);
  job.program.choice = run.choice;
  const CollectivePrediction prediction = predict(job, options);
  RunRecord record = record_of(prediction);
  record.algorithm = to_string(job.program.decision().actual);
  if (scenario.engine != Engine::Hockney && prediction.job.program.calls_are_apart() &&
      !prediction.simulated.is_approximate)
    find_bottleneck(prediction, record, monitor);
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
