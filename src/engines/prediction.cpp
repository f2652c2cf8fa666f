#include "engines/prediction.hpp"

#include <cmath>

#include "engines/approximation.hpp"
#include "engines/calibration.hpp"
#include "engines/flow/flow_engine.hpp"
#include "platform/fabric/network.hpp"

namespace collsim {
namespace {

/// How loosely packed the scattered end of a range is.
constexpr int widest_spread = 4;
constexpr int spanning_rounds = 192;

/// The logarithm of the factor by which four of five predictions are off at most.
double width_of(const ErrorRange& range, int nodes) {
  const double doublings = std::max(0.0, std::log2(1.0 * nodes / range.largest_nodes));
  return std::hypot(std::log(range.at_scale), std::log(range.error_per_doubling) * std::sqrt(doublings));
}

Forecast predict(const Calibration& calibration, const Outcome& row) {
  const Job& job = row.job;
  const int nodes = job.machine->placement().node_count();
  Forecast forecast;
  double width = width_of(calibration.unseen_range, nodes);
  if (const Correction* correction = calibration.correction_for(job)) {
    const Bytes message = typical_message(job);
    forecast.evidence = correction->evidence_for(job);
    forecast.correction = std::pow(correction->at(job.operation.bytes, message, nodes), forecast.evidence);
    forecast.trend = std::pow(correction->trend_at(job.operation.bytes, message, nodes), forecast.evidence);
    if (const auto known = calibration.ranges.find(job.operation.collective); known != calibration.ranges.end()) {
      const double measured = width_of(known->second, nodes);
      width = std::lerp(std::max(width, measured), measured, forecast.evidence);
    }
  }
  forecast.low = std::exp(-width);
  forecast.high = std::exp(width);
  forecast.is_unseen = forecast.evidence == 0 && row.timing.messages > 0;
  return forecast;
}

void scale_times(Timing& timing, double factor) {
  for (Seconds* time : {&timing.min, &timing.max, &timing.mean}) *time = *time * factor;
}

bool could_load_uplinks(const Machine& machine) {
  const PlacementSpec& placement = machine.platform().placement;
  return placement.hosts.empty() && machine.placement().node_count() > 2 &&
         machine.placement().node_count() * widest_spread > machine.platform().fabric.split_at(0).down;
}

std::shared_ptr<const Machine> reallocated(const Job& job, int spread) {
  Platform platform = job.machine->platform();
  platform.placement.policy = spread > 1 ? PlacementPolicy::Scattered : PlacementPolicy::Block;
  platform.placement.spread = spread;
  return job.machine_on(std::move(platform));
}

/// Widens the ranges so that they hold the times on a compact and on a scattered allocation.
void span_allocations(const std::vector<Outcome*>& rows, Workers workers) {
  std::map<const Machine*, std::array<std::shared_ptr<const Machine>, 2>> extremes;
  std::vector<Task> tasks;
  for (Outcome* row : rows) {
    const auto [known, is_new] = extremes.try_emplace(row->job.machine.get());
    if (is_new) known->second = {reallocated(row->job, 1), reallocated(row->job, widest_spread)};
    const auto widen = [row, &machines = known->second] {
      Job job = row->job;
      // Samples are compared with a sample, so that most of their error cancels.
      const bool is_sampled = take_sample(job, std::min(job.most_rounds, spanning_rounds));
      const Seconds usual = is_sampled ? run_whole(job, run_on_flow).max : row->timing.max;
      Forecast& prediction = row->prediction.value();  // NOLINT(bugprone-unchecked-optional-access)
      for (const std::shared_ptr<const Machine>& machine : machines) {
        job.machine = machine;
        const double ratio = run_whole(job, run_on_flow).max / usual;
        prediction.low = std::min(prediction.low, ratio);
        prediction.high = std::max(prediction.high, ratio);
      }
      prediction.spans_allocations = true;
    };
    tasks.push_back({static_cast<double>(row->played_messages), widen});
  }
  workers.run(std::move(tasks));
}

}  // namespace

void apply_calibration(std::vector<Outcome>& rows, const SimulationOptions& options) {
  std::map<const Platform*, std::optional<Calibration>> calibrations;
  std::vector<Outcome*> unsure_of_fabric;
  for (Outcome& row : rows) {
    const Platform& platform = row.job.machine->platform();
    if (!calibrations.contains(&platform)) calibrations[&platform] = read_calibration(platform);
    const std::optional<Calibration>& calibration = calibrations[&platform];
    if (!calibration || row.engine == Engine::Hockney || row.job.workload) continue;
    row.prediction = predict(*calibration, row);
    if (options.spans_allocations && !calibration->loaded_uplinks && row.timing.messages > 0 &&
        could_load_uplinks(*row.job.machine))
      unsure_of_fabric.push_back(&row);
  }
  if (!unsure_of_fabric.empty()) span_allocations(unsure_of_fabric, options.workers);
  for (Outcome& row : rows) scale_times(row.timing, row.correction());
}

void borrow_correction(Outcome& row, const Outcome& measured) {
  if (!row.prediction || !measured.prediction || row.prediction->evidence >= measured.prediction->evidence) return;
  const double factor = std::pow(measured.correction(), 1 - row.prediction->evidence / measured.prediction->evidence);
  row.prediction->correction *= factor;
  row.prediction->is_borrowed = true;
  scale_times(row.timing, factor);
}

}  // namespace collsim
