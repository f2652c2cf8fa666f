#include "analysis/overlap.hpp"

#include <algorithm>

namespace collsim {
namespace {

/// They repeat jobs that have been run, so they are not refused.
template <typename Kind>
std::vector<Outcome> simulate_again(std::vector<Job<Kind>>& jobs, SimulationOptions options) {
  if (jobs.empty()) return {};
  if (options.engine == Engine::Auto) options.engine = Engine::Flow;
  options.force = true;
  options.keeps_finished_rows = false;
  std::vector<PlannedJob> planned;
  planned.reserve(jobs.size());
  for (Job<Kind>& job : jobs) planned.push_back({.job = job, .work = job.program.work()});
  return simulate(planned, options);
}

}  // namespace

bool can_overlap(const CollectivePrediction& prediction) {
  return is_nonblocking(prediction.job.program.operation.collective) &&
         prediction.simulated.engine != Engine::Hockney && !prediction.simulated.is_approximate &&
         prediction.timing.messages > 0;
}

std::vector<Overlap> simulate_overlap(const std::vector<OverlapTrial>& trials, SimulationOptions options) {
  std::vector<CollectiveJob> jobs;
  for (const OverlapTrial& trial : trials) {
    CollectiveJob& job = jobs.emplace_back(trial.alone->job);
    if (trial.progress) {
      Platform platform = job.machine->platform();
      platform.progress = *trial.progress;
      job = job.on(std::move(platform));
    }
    job.program.computation = trial.alone->simulated.timing.max;
  }
  std::vector<Overlap> overlaps;
  for (const Outcome& outcome : simulate_again(jobs, std::move(options))) {
    const Seconds alone = jobs[overlaps.size()].program.computation;
    overlaps.push_back({.overall = outcome.timing.max, .share = std::clamp(2 - outcome.timing.max / alone, 0.0, 1.0)});
  }
  return overlaps;
}

std::vector<Seconds> hidden_communication(const std::vector<WorkloadPrediction>& predictions,
                                          SimulationOptions options) {
  std::vector<Seconds> hidden(predictions.size());
  if (options.engine == Engine::Hockney || !predictions.front().job.program.has_nonblocking_calls()) return hidden;
  std::vector<WorkloadJob> jobs;
  for (const WorkloadPrediction& prediction : predictions)
    jobs.emplace_back(prediction.job).program.waits_at_once = true;
  const std::vector<Outcome> outcomes = simulate_again(jobs, std::move(options));
  for (std::size_t nth = 0; nth < predictions.size(); ++nth) {
    const WorkloadPrediction& row = predictions[nth];
    hidden[nth] = std::max(Seconds(0), outcomes[nth].timing.mean - row.simulated.timing.mean) * row.correction();
  }
  return hidden;
}

}  // namespace collsim
