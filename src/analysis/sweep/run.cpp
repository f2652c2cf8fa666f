#include "analysis/sweep/run.hpp"

#include <algorithm>

#include "analysis/load_bound.hpp"
#include "analysis/sweep/draws.hpp"
#include "platform/fabric/network.hpp"
#include "prediction/workbench.hpp"

namespace collsim {
namespace {

/// A part is blamed if the run is faster by this factor without it. A run this near its bound cannot be.
constexpr double blame_factor = 1.1;
/// With less of its time in communication, a workload's bottleneck is its computation.
constexpr double least_communication_share = 0.1;

/// Of a variant of a job that has been run, so it is not refused.
template <typename Kind>
Timing timing_of_variant(const Job<Kind>& job, const Monitor& monitor) {
  return simulate(job, {.engine = Engine::Flow, .workers = {.monitor = monitor}, .force = true}).timing;
}

Seconds time_in_calls(const BenchmarkLoop& /*loop*/, const Timing& timing) { return timing.max; }
Seconds time_in_calls(const Workload& workload, const Timing& timing) { return workload.communication_time(timing); }

/// By experiment: does unlimited bandwidth between switches help, and if so, would better routes have done?
template <typename Kind>
void find_bottleneck(const Prediction<Kind>& prediction, const LoadBound& bound, RoutingRule better, RunRecord& record,
                     const Monitor& monitor) {
  const Job<Kind>& job = prediction.job;
  const Network& network = job.machine->network();
  const Seconds time = time_in_calls(job.program, prediction.simulated.timing);
  record.bottleneck = bound.bottleneck_of(time);
  if (network.fabric.switch_count() == 1 || time <= bound.time * blame_factor) return;
  const Timing unlimited_fabric =
      timing_of_variant(job.on(std::make_shared<const Machine>(job.machine->with_unlimited_fabric())), monitor);
  if (time <= time_in_calls(job.program, unlimited_fabric) * blame_factor) return;
  record.bottleneck = name_of_inner_links(*job.machine);
  if (network.rule == RoutingRule::Adaptive || network.rule == RoutingRule::LoadAdaptive || network.is_partial() ||
      !fits_routing_tables(network.fabric))
    return;
  Platform adaptive = job.machine->platform();
  adaptive.fabric.routing = better;
  const Timing spread = timing_of_variant(job.on(adaptive), monitor);
  record.spread = spread.max * prediction.correction();
  if (time > time_in_calls(job.program, spread) * blame_factor) record.bottleneck = "routing collisions";
}

template <typename Kind>
RunRecord record_of(const Prediction<Kind>& predicted, int draws, bool keeps_placement, const Monitor& monitor) {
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
  for (int draw = 0; draw < draws; ++draw) {
    Seconds& time = record.draws.emplace_back();
    try {
      const Job<Kind> drawn = predicted.job.on(drawn_platform(*predicted.job.machine, draw, draws, keeps_placement));
      time = timing_of_variant(drawn, monitor).max * predicted.correction();
    } catch (const InputError&) {
      // Another seed's faults have cut the job's nodes apart.
      time = Seconds(0);
    }
  }
  return record;
}

RunRecord record_of_workload(const WorkloadPrediction& prediction, int draws, bool keeps_placement,
                             const Monitor& monitor) {
  const std::vector<Seconds>& times = prediction.timing.phases;
  const Workload& workload = prediction.job.program;
  RunRecord record = record_of(prediction, draws, keeps_placement, monitor);
  record.algorithm = "workload";
  record.longest_step = workload.entries()[std::ranges::max_element(times) - times.begin()].name;
  record.communication_share = workload.communication_share(prediction.timing);
  if (prediction.simulated.engine == Engine::Hockney || prediction.simulated.is_approximate) return record;
  const WorkloadBounds bounds = load_bounds(prediction.job, monitor);
  record.bound = bounds.of_whole(prediction);
  if (record.communication_share < least_communication_share) {
    record.bottleneck = "computation";
  } else {
    find_bottleneck(prediction, bounds.communication, RoutingRule::LoadAdaptive, record, monitor);
  }
  return record;
}

}  // namespace

RunRecord perform_run(const SweepPlan& plan, const SweepRun& run, bool force, const Monitor& monitor) {
  const Scenario& scenario = plan.scenarios[run.scenario];
  const SimulationOptions options = scenario.options({.monitor = monitor}, force);
  Workbench bench(scenario.platform, scenario.cache);
  if (scenario.workload) {
    const Site& site = bench.site(run.layout, scenario.library);
    const WorkloadJob job{.machine = site.machine, .program = Workload(*scenario.workload, site.world, site.library)};
    return record_of_workload(predict(job, options), run.draws, plan.keeps_placement, monitor);
  }
  CollectiveJob job = bench.job(run.layout, scenario.library, run.operation, scenario.method);
  job.program.choice = run.choice;
  const CollectivePrediction prediction = predict(job, options);
  RunRecord record = record_of(prediction, run.draws, plan.keeps_placement, monitor);
  record.algorithm = to_string(job.program.decision().actual);
  if (scenario.engine != Engine::Hockney && prediction.job.program.calls_are_apart() &&
      !prediction.simulated.is_approximate) {
    const LoadBound bound = load_bound(prediction.job);
    record.bound = bound.time * prediction.correction();
    find_bottleneck(prediction, bound, RoutingRule::Adaptive, record, monitor);
  }
  return record;
}

}  // namespace collsim
