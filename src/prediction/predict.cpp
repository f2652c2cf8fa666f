#include "prediction/predict.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "platform/platform_file.hpp"
#include "prediction/measured_trend.hpp"
#include "prediction/scaling.hpp"
#include "programs/calibration.hpp"

namespace collsim {
namespace {

/// How loosely packed the scattered end of a range is.
constexpr int widest_spread = 4;
/// On a few nodes a ring looks like a tree, but no library keeps it until it is this much slower than one.
constexpr double most_above_a_tree = 3;
/// From this weight on, the data cannot decide between the model and the trend.
constexpr double decisive_weight = 0.5;

/// The logarithm of the factor by which four of five predictions are off at most.
double width_of(const ErrorRange& range, int nodes) {
  const double doublings = std::max(0.0, std::log2(1.0 * nodes / range.largest_nodes));
  return std::hypot(std::log(range.at_scale), std::log(range.error_per_doubling) * std::sqrt(doublings));
}

Adjustment calibrated_adjustment(const Calibration& calibration, const TimedCall& call) {
  const int nodes = call.shape.nodes();
  Adjustment adjustment;
  double width = width_of(calibration.unseen_range, nodes);
  if (const Correction* correction = calibration.correction_for(call)) {
    const Bytes message = typical_message(call);
    adjustment.evidence = correction->evidence_for(call);
    adjustment.correction = calibration.factor_for(call);
    adjustment.trend = std::pow(correction->trend_at(call.size, message, nodes), adjustment.evidence);
    if (const auto known = calibration.ranges.find(call.shape.collective); known != calibration.ranges.end()) {
      const double measured = width_of(known->second, nodes);
      adjustment.model_error = adjustment.evidence > 0 ? std::exp(measured) : 1;
      width = std::lerp(std::max(width, measured), measured, adjustment.evidence);
    }
  }
  adjustment.low = std::exp(-width);
  adjustment.high = std::exp(width);
  if (adjustment.evidence == 0 && call.shape.ranks > 1 && !call.shape.is_empty())
    adjustment.unseen = {fmt::format("{} {}", traits(call.shape.called()).name, algorithm_of(call))};
  return adjustment;
}

/// What a platform says about its own errors.
struct Knowledge {
  std::optional<Calibration> calibration;
  std::optional<TypicalRanges> typical;
  MeasuredTrend trend;
  /// Whether the platform is another than the one that was measured.
  bool is_variant = false;
};

Knowledge knowledge_of(const Platform& platform) {
  return {.calibration = read_calibration(platform),
          .typical = read_typical_ranges(platform),
          .trend = MeasuredTrend(platform),
          .is_variant = platform.as_calibrated && checksum_of(*platform.as_calibrated) != checksum_of(platform)};
}

/// A calibration's errors were seen at its own scale. What only a larger job meets widens its range, by as much as it
/// does without one.
void widen_beyond_measured(Adjustment& adjustment, const Calibration& calibration, const TypicalRanges& typical,
                           const TimedCall& call, const Machine& machine) {
  const int measured_nodes = calibration.unseen_range.largest_nodes;
  if (call.shape.nodes() <= measured_nodes) return;
  const Correction* correction = calibration.correction_for(call);
  if (correction == nullptr || !correction->has_measured_size_of(call) ||
      contains(range_reasons(call, machine), RangeReason::AlgorithmChange))
    adjustment.wider_for.push_back(RangeReason::AlgorithmChange);
  if (!calibration.loaded_uplinks && may_span_leaves(call.shape.nodes(), machine))
    adjustment.wider_for.push_back(RangeReason::BeyondLeaf);
  for (const RangeReason reason : adjustment.wider_for) {
    adjustment.low /= typical.wider[index(reason)].low;
    adjustment.high *= typical.wider[index(reason)].high;
  }
}

Adjustment adjustment_of(const Knowledge& knowledge, const TimedCall& call, const Machine& machine) {
  const std::optional<Calibration>& calibration = knowledge.calibration;
  const std::optional<TypicalRanges>& typical = knowledge.typical;
  Adjustment adjustment = calibration ? calibrated_adjustment(*calibration, call) : Adjustment();
  if (!typical) return adjustment;
  if (calibration) widen_beyond_measured(adjustment, *calibration, *typical, call, machine);
  if (adjustment.evidence > 0) return adjustment;
  adjustment.wider_for = range_reasons(call, machine);
  const Margin margin = typical->margin(call.shape.nodes(), adjustment.wider_for);
  adjustment.low = std::min(adjustment.low, 1 / margin.low);
  adjustment.high = std::max(adjustment.high, margin.high);
  return adjustment;
}

bool differs_from_measured(const Machine& machine, const Knowledge& knowledge) {
  return knowledge.calibration && (knowledge.is_variant || !machine.layout().others().empty() ||
                                   (!knowledge.calibration->loaded_uplinks && machine.placement().spans_leaves()));
}

/// The trend holds for the machine that was measured, and knows nothing of cables that its runs never filled. So that
/// is what it is compared with, and all else keeps the effect that the simulation gives it. Absent if the job does not
/// fit.
std::optional<Timing> timing_as_measured(const Prediction& row, const Knowledge& knowledge, const Monitor& monitor) {
  const Machine& machine = *row.job.machine;
  if (!differs_from_measured(machine, knowledge)) return row.simulated.timing;
  Platform measured = machine.platform().as_calibrated ? *machine.platform().as_calibrated : machine.platform();
  if (measured.fabric.nodes < machine.placement().node_count()) measured.fabric.nodes.reset();
  try {
    Job job = row.job.on(std::make_shared<const Machine>(machine.alone())).on(std::move(measured));
    if (knowledge.calibration && !knowledge.calibration->loaded_uplinks)
      job = job.on(std::make_shared<const Machine>(job.machine->with_unlimited_fabric()));
    const int rounds = job.program->most_rounds;
    return simulate_variant(plan_sample(std::move(job), rounds), row.simulated.is_approximate, monitor);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Beyond the measured nodes, each call's time is a weighted mean of the model's and of the measured trend's, and its
/// range holds both.
void follow_trends(std::vector<Adjustment>& parts, const std::vector<Phase>& phases, const Prediction& row,
                   const Knowledge& knowledge, const Monitor& monitor) {
  if (!knowledge.calibration || is_scaled_by_simulation(*row.job.program)) return;
  std::vector<std::optional<Seconds>> trends = mapped(
      phases, [&](const Phase& phase) { return phase.call ? knowledge.trend.time_of(*phase.call) : std::nullopt; });
  if (std::ranges::count(trends, std::optional<Seconds>()) == std::ssize(trends)) return;
  const std::optional<Timing> timing = timing_as_measured(row, knowledge, monitor);
  for (std::size_t nth = 0; timing && nth < phases.size(); ++nth) {
    const std::optional<TimedCall>& call = phases[nth].call;
    const std::optional<Seconds> trend = trends[nth];
    Adjustment& part = parts[nth];
    const Seconds modelled = time_of_one_call(row.job, phases, *timing, nth) * part.correction;
    if (!call || !trend || modelled == Seconds(0)) continue;
    const double ratio = *trend / modelled;
    const double weight = weight_of_trend(*knowledge.calibration, *call);
    part.towards_measured = std::pow(ratio, weight);
    if (knowledge.calibration->library_is_inferred && !traits(call->shape.collective).blocked)
      part.towards_measured = std::min(part.towards_measured, ratio * most_above_a_tree);
    part.correction *= part.towards_measured;
    const double other_end = weight > decisive_weight ? ratio : part.towards_measured;
    part.low = std::min(part.low, std::min(1.0, other_end) / part.towards_measured);
    part.high = std::max(part.high, std::max(1.0, other_end) / part.towards_measured);
  }
}

/// All but the factors on the times. Each call counts by its share of those.
Adjustment summarise(const std::vector<Adjustment>& parts, const std::vector<Phase>& phases, const Timing& timing,
                     const Knowledge& knowledge) {
  std::vector<double> weights(phases.size());
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    const double weight = timing.mean > Seconds(0) ? timing.phases[nth] / timing.mean : 1;
    weights[phases[nth].awaited.empty() ? nth : phases[nth].awaited.back()] += weight;
  }
  Adjustment sum{.trend = 0, .towards_measured = parts.size() == 1 ? parts.front().towards_measured : 1};
  double call_weights = 0;
  for (std::size_t nth = 0; nth < phases.size(); ++nth) {
    const Adjustment& part = parts[nth];
    call_weights += phases[nth].call ? weights[nth] : 0;
    sum.trend += weights[nth] * part.trend;
    sum.model_error = std::max(sum.model_error, part.model_error);
    sum.evidence += weights[nth] * part.evidence;
    for (const std::string& name : part.unseen) add_once(sum.unseen, name);
    for (const RangeReason reason : part.wider_for) add_once(sum.wider_for, reason);
  }
  if (!knowledge.calibration && knowledge.typical) sum.typical_coverage = knowledge.typical->coverage;
  sum.trend /= sum_of(weights);
  sum.evidence = call_weights > 0 ? sum.evidence / call_weights : knowledge.calibration ? 1 : 0;
  return sum;
}

/// The errors of the calls are taken to go together, as those of one model do.
void adjust(Prediction& row, const Knowledge& knowledge, const Monitor& monitor) {
  const Job& job = row.job;
  const std::vector<Phase> phases = job.program->phases();
  std::vector<Adjustment> parts;
  std::vector<double> corrections;
  std::vector<double> lows;
  std::vector<double> highs;
  parts.reserve(phases.size());
  for (const Phase& phase : phases)
    parts.push_back(phase.call ? adjustment_of(knowledge, *phase.call, *job.machine) : Adjustment());
  follow_trends(parts, phases, row, knowledge, monitor);
  for (const Adjustment& part : parts) {
    corrections.push_back(part.correction);
    lows.push_back(part.correction * part.low);
    highs.push_back(part.correction * part.high);
  }
  const Timing& simulated = row.simulated.timing;
  Adjustment sum = summarise(parts, phases, simulated, knowledge);

  row.timing = with_scaled_calls(job, row.simulated, corrections, Factor::OfLongestCall, monitor);
  if (simulated.max > Seconds(0)) {
    sum.correction = row.timing.max / simulated.max;
    sum.low = std::min(1.0, with_scaled_calls(job, row.simulated, lows, Factor::Least, monitor).max / row.timing.max);
    sum.high = std::max(1.0, with_scaled_calls(job, row.simulated, highs, Factor::Most, monitor).max / row.timing.max);
  }
  // The errors of the computation and of the calls have nothing to do with each other.
  const double doubt = std::log(job.program->compute_doubt);
  if (doubt > 0) {
    sum.low = std::exp(-std::hypot(doubt, std::log(sum.low)));
    sum.high = std::exp(std::hypot(doubt, std::log(sum.high)));
  }
  row.adjustment = std::move(sum);
}

bool could_load_uplinks(const Machine& machine) {
  const int nodes = machine.placement().node_count();
  return machine.platform().placement.hosts.empty() && nodes > 2 &&
         nodes * widest_spread > machine.platform().fabric.adapters_per_leaf();
}

Platform with_spread(Platform platform, int spread) {
  platform.placement.policy = spread > 1 ? PlacementPolicy::Scattered : PlacementPolicy::Block;
  platform.placement.spread = spread;
  return platform;
}

/// Widens the ranges so that they hold the times on a compact and on a scattered allocation.
void span_allocations(const std::vector<Prediction*>& rows, const Workers& workers) {
  std::map<const Machine*, std::vector<std::shared_ptr<const Machine>>> extremes;
  std::vector<Task> tasks;
  for (Prediction* row : rows) {
    std::vector<std::shared_ptr<const Machine>>& machines = extremes[row->job.machine.get()];
    const Platform& platform = row->job.machine->platform();
    if (machines.empty())
      machines = {row->job.on(with_spread(platform, 1)).machine,
                  row->job.on(with_spread(platform, widest_spread)).machine};
    const auto widen = [row, &machines](const Monitor& monitor) {
      Adjustment adjustment = row->adjustment.value_or(Adjustment());
      for (const double ratio : time_ratios(row->job, row->simulated.timing.max, machines, monitor)) {
        adjustment.low = std::min(adjustment.low, ratio);
        adjustment.high = std::max(adjustment.high, ratio);
      }
      adjustment.spans_allocations = true;
      row->adjustment = adjustment;
    };
    const double messages = static_cast<double>(row->simulated.played_messages);
    tasks.push_back({.work = messages, .run = widen, .steps = 2 * messages});
  }
  if (!tasks.empty()) workers.run(std::move(tasks));
}

}  // namespace

std::vector<Prediction> predict(std::vector<Job> jobs, const SimulationOptions& options, Allocation allocation) {
  std::vector<PlannedJob> planned;
  planned.reserve(jobs.size());
  for (Job& job : jobs) planned.push_back(plan(std::move(job), options));
  const std::vector<Outcome> outcomes = simulate(planned, options);

  std::vector<Prediction> rows;
  rows.reserve(jobs.size());
  std::map<const Platform*, Knowledge> known;
  std::vector<Task> replays;
  for (std::size_t nth = 0; nth < jobs.size(); ++nth) {
    Prediction& row = rows.emplace_back(
        Prediction{.job = std::move(planned[nth].job), .simulated = outcomes[nth], .timing = outcomes[nth].timing});
    const Platform& platform = row.job.machine->platform();
    if (!known.contains(&platform)) known.emplace(&platform, knowledge_of(platform));
    const Knowledge& knowledge = known.at(&platform);
    if ((!knowledge.calibration && !knowledge.typical) || !row.simulated.is_done ||
        row.simulated.engine == Engine::Hockney)
      continue;
    const auto finish = [&row, &knowledge](const Monitor& monitor) {
      adjust(row, knowledge, monitor);
      row.simulated.is_done = true;
    };
    if (is_scaled_by_simulation(*row.job.program) || differs_from_measured(*row.job.machine, knowledge)) {
      row.simulated.is_done = false;
      const double messages = static_cast<double>(row.simulated.played_messages);
      replays.push_back({.work = 1 + messages, .run = finish, .steps = 2 * messages});
    } else {
      finish(options.workers.monitor);
    }
  }
  if (!replays.empty()) options.until_stopped([&] { options.workers.run(std::move(replays)); });
  if (std::ranges::none_of(rows, [](const Prediction& row) { return row.simulated.is_done; }))
    options.workers.monitor.throw_if_cancelled();

  std::vector<Prediction*> unsure_of_fabric;
  for (Prediction& row : rows) {
    const std::optional<Calibration>& calibration = known.at(&row.job.machine->platform()).calibration;
    if (row.adjustment && allocation == Allocation::Unknown && calibration && !calibration->loaded_uplinks &&
        row.timing.messages > 0 && could_load_uplinks(*row.job.machine))
      unsure_of_fabric.push_back(&row);
  }
  options.until_stopped([&] { span_allocations(unsure_of_fabric, options.workers); });
  return rows;
}

Prediction predict(Job job, const SimulationOptions& options, Allocation allocation) {
  return predict(std::vector{std::move(job)}, options.alone(), allocation).front();
}

void borrow_correction(Prediction& row, const Prediction& measured) {
  if (!row.adjustment || !measured.adjustment) return;
  const Adjustment lender = *measured.adjustment;
  // Only the library's own choice has a measured trend, which says nothing about who is faster.
  double factor = lender.towards_measured / std::exchange(row.adjustment->towards_measured, lender.towards_measured);
  if (row.adjustment->evidence < lender.evidence) {
    factor *= std::pow(lender.correction / lender.towards_measured, 1 - row.adjustment->evidence / lender.evidence);
    row.adjustment->is_borrowed = true;
  }
  row.adjustment->correction *= factor;
  row.timing = row.timing.scaled(factor);
}

}  // namespace collsim
