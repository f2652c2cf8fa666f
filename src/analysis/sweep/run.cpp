#include "analysis/sweep/sweep.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "analysis/calibrate/parameters.hpp"
#include "analysis/load_bound.hpp"
#include "core/random.hpp"
#include "platform/fabric/network.hpp"
#include "platform/levers.hpp"
#include "prediction/job_factory.hpp"
#include "programs/schedule/scheduled_program.hpp"

namespace collsim {
namespace {

/// A part is blamed if the run is faster by this factor without it. A run this near its bound cannot be.
constexpr double blame_factor = 1.1;
/// With less of its time in communication, a workload's bottleneck is its computation.
constexpr double least_communication_share = 0.1;

/// In a larger cluster, a scattered job is drawn from this many times its nodes.
constexpr int widest_spread = 4;

/// A standard normal value. A key's draws take evenly spaced quantiles, in an order of that key's own.
double normal_for(const std::string& key, int draw, int draws) {
  std::vector<int> ranks(draws);
  std::iota(ranks.begin(), ranks.end(), 0);
  const std::uint64_t order = std::accumulate(key.begin(), key.end(), seed_for(0, Purpose::Draws), mix);
  return std::numbers::sqrt2 * boost::math::erf_inv((2.0 * shuffled(ranks, order)[draw] + 1) / draws - 1);
}

/// A cost that the platform leaves out stays out. The memory's values may follow from STREAM's rate.
bool is_in_model(const PlatformKey& key, const Platform& platform) {
  const double value = key.field.number(platform);
  return (value > 0 && std::isfinite(value)) || (value == 0 && platform.node.stream_bandwidth &&
                                                 key.field.unit != KeyUnit::Time && key.name.starts_with("node."));
}

void draw_values(Platform& platform, const Machine& machine, int draw, int draws) {
  const Platform& stated = machine.platform();
  for (const PlatformKey& key : platform_keys()) {
    if (!key.is_fitted_on(machine) || !is_in_model(key, stated)) continue;
    const Parameter parameter(key, stated);
    // The factor by which a real machine may well differ is taken as two standard deviations.
    double change = normal_for(key.name, draw, draws) * parameter.prior_deviation() / 2;
    if (key.field.unit == KeyUnit::Share) {
      // What is uncertain about an efficiency is its loss.
      const double share = key.field.number(stated);
      change = std::log(1 / (share + (1 - share) * std::exp(change)));
    }
    key.field.read(text_setting(parameter.text(change)), platform);
  }
}

/// One of `draws` platforms that the machine's might really be: with another seed, placement and values of the keys
/// that a calibration would fit. A draw changes every variant of a sweep by the same factors. With `keeps_placement`,
/// it does not scatter the job.
Platform drawn_platform(const Machine& machine, int draw, int draws, bool keeps_placement) {
  Platform platform = machine.platform();
  platform.seed =
      static_cast<int>(mix(seed_for(platform.seed, Purpose::Draws), draw) % std::numeric_limits<int>::max());
  const bool has_placement = keeps_placement || platform.origins.has("placement.policy") ||
                             platform.placement.is_scattered() || !platform.placement.hosts.empty();
  if (!has_placement && draw % 2 == 1) {
    platform.placement.policy = PlacementPolicy::Scattered;
    if (platform.fabric.node_count().value_or(0) > widest_spread * machine.placement().node_count())
      platform.placement.spread = widest_spread;
  }
  draw_values(platform, machine, draw, draws);
  return platform;
}

Timing rerun(const Job& job, const Monitor& monitor) { return simulate_variant(plan_rerun(job), false, monitor); }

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
  if (time <= bound.time * blame_factor) return;
  const auto is_cured_by = [&](const Timing& other) { return time > time_in_calls(job, other) * blame_factor; };
  // An adapter may be busy while the ranks wait for something else. All links get faster, since uplinks that are nearly
  // as busy would hide the gain.
  if (record.bottleneck == "adapters") {
    Platform faster = job.machine->platform();
    levers_of(*job.machine)[index(LeverId::Network)].scale(faster, 2);
    if (!is_cured_by(rerun(job.on(faster), monitor))) record.bottleneck = LoadBound().bottleneck_of(time);
  }
  if (network.fabric.switch_count() == 1) return;
  if (!is_cured_by(rerun(job.on(std::make_shared<const Machine>(job.machine->with_unlimited_fabric())), monitor)))
    return;
  record.bottleneck = name_of_inner_links(*job.machine);
  if (network.rule == RoutingRule::Adaptive || network.rule == RoutingRule::LoadAdaptive || network.is_partial() ||
      !fits_routing_tables(network.fabric))
    return;
  Platform adaptive = job.machine->platform();
  adaptive.fabric.routing = job.is_loop() ? RoutingRule::Adaptive : RoutingRule::LoadAdaptive;
  const Timing spread = rerun(job.on(adaptive), monitor);
  record.spread = spread.max * prediction.correction();
  if (is_cured_by(spread)) record.bottleneck = "routing collisions";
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
      time = rerun(drawn, monitor).max * predicted.correction();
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
  if (scenario.has_spread() && scenario.engine != Engine::Hockney) {
    Job balanced = prediction.job;
    balanced.program->is_balanced = true;
    record.t_balanced = rerun(balanced, monitor).max * prediction.correction();
  }
  if (schedule_of(*job.program) != nullptr) {
    const std::vector<Seconds>& times = prediction.timing.phases;
    const bool is_busy = times.front() >= prediction.timing.mean * (1 - least_communication_share);
    record.bottleneck =
        job.program->phases()[is_busy ? 0 : std::max_element(times.begin() + 1, times.end()) - times.begin()].name;
    return record;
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
