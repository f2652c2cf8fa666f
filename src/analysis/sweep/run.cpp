#include "analysis/sweep/run.hpp"

#include <algorithm>

#include "analysis/load_bound.hpp"
#include "analysis/sweep/draws.hpp"
#include "platform/fabric/network.hpp"
#include "prediction/job_factory.hpp"

namespace collsim {
namespace {

/// A part is blamed if the run is faster by this factor without it. A run this near its bound cannot be.
constexpr double blame_factor = 1.1;
/// With less of its time in communication, a workload's bottleneck is its computation.
constexpr double least_communication_share = 0.1;

Timing timing_of_variant(const Job& job, const Monitor& monitor) {
  return simulate_variant(plan_sample(job, all_rounds), false, monitor);
}

/// The slowest rank's time, less the mean rank's computation.
Seconds time_in_calls(const Job& job, const Timing& timing) {
  return timing.max - (timing.mean - job.program->communication_time(timing));
}

/// By experiment: does unlimited bandwidth between switches help, and if so, would better routes have done?
void find_bottleneck(const Prediction& prediction, const LoadBound& bound, RunRecord& record, const Monitor& monitor) {
  const Job& job = prediction.job;
  const Network& network = job.machine->network();
  const Seconds time = time_in_calls(job, prediction.simulated.timing);
  record.bottleneck = bound.bottleneck_of(time);
  if (network.fabric.switch_count() == 1 || time <= bound.time * blame_factor) return;
  const Timing unlimited_fabric =
      timing_of_variant(job.on(std::make_shared<const Machine>(job.machine->with_unlimited_fabric())), monitor);
  if (time <= time_in_calls(job, unlimited_fabric) * blame_factor) return;
  record.bottleneck = name_of_inner_links(*job.machine);
  if (network.rule == RoutingRule::Adaptive || network.rule == RoutingRule::LoadAdaptive || network.is_partial() ||
      !fits_routing_tables(network.fabric))
    return;
  Platform adaptive = job.machine->platform();
  adaptive.fabric.routing = job.is_loop() ? RoutingRule::Adaptive : RoutingRule::LoadAdaptive;
  const Timing spread = timing_of_variant(job.on(adaptive), monitor);
  record.spread = spread.max * prediction.correction();
  if (time > time_in_calls(job, spread) * blame_factor) record.bottleneck = "routing collisions";
}

RunRecord record_of(const Prediction& predicted, int draws, bool keeps_placement, const Monitor& monitor) {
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
      const Job drawn = predicted.job.on(drawn_platform(*predicted.job.machine, draw, draws, keeps_placement));
      time = timing_of_variant(drawn, monitor).max * predicted.correction();
    } catch (const InputError&) {
      // Another seed's faults have cut the job's nodes apart.
      time = Seconds(0);
    }
  }
  return record;
}

}  // namespace

RunRecord perform_run(const SweepPlan& plan, const SweepRun& run, bool force, const Monitor& monitor) {
  const Scenario& scenario = plan.scenarios[run.scenario];
  const SimulationOptions options = scenario.options({.monitor = monitor}, force);
  JobFactory factory = scenario.factory();
  Job job = scenario.workload ? scenario.workload_job(factory, run.layout)
                              : factory.job(run.layout, scenario.library, run.operation, scenario.method);
  if (job.is_loop()) job.loop().choice = run.choice;
  const Prediction prediction = predict(job, options);
  RunRecord record = record_of(prediction, run.draws, plan.keeps_placement, monitor);
  record.algorithm = job.is_loop() ? to_string(job.loop().decision().actual) : "workload";
  if (!job.is_loop()) {
    const std::vector<Seconds>& times = prediction.timing.phases;
    record.longest_step = job.program->phases()[std::ranges::max_element(times) - times.begin()].name;
    record.communication_share = job.program->communication_share(prediction.timing);
  }
  if (scenario.engine == Engine::Hockney || prediction.simulated.is_approximate ||
      (job.is_loop() && !prediction.job.loop().calls_are_apart()))
    return record;
  const LoadBounds bounds = load_bounds(prediction.job, monitor);
  record.bound = bounds.of_whole(prediction);
  if (record.communication_share.value_or(1) < least_communication_share) {
    record.bottleneck = "computation";
  } else {
    find_bottleneck(prediction, bounds.communication, record, monitor);
  }
  return record;
}

}  // namespace collsim
