#include "analysis/overlap.hpp"

#include <algorithm>

namespace collsim {
namespace {

/// For jobs that have been run, so they are not refused.
SimulationOptions for_repeats(SimulationOptions options) {
  if (options.engine == Engine::Auto) options.engine = Engine::Flow;
  options.force = true;
  options.keeps_finished_rows = false;
  return options;
}

}  // namespace

bool can_overlap(const Prediction& prediction) {
  return is_nonblocking(prediction.job.loop().operation.collective) && prediction.simulated.engine != Engine::Hockney &&
         !prediction.simulated.is_approximate && prediction.timing.messages > 0;
}

std::vector<Overlap> simulate_overlap(const std::vector<OverlapTrial>& trials, SimulationOptions options) {
  if (trials.empty()) return {};
  std::vector<PlannedJob> jobs;
  for (const OverlapTrial& trial : trials) {
    Job job = trial.alone->job;
    if (trial.progress) {
      Platform platform = job.machine->platform();
      platform.progress = *trial.progress;
      job = job.on(std::move(platform));
    }
    job.loop().computation = trial.alone->simulated.timing.max;
    jobs.push_back({.job = job, .work = job.program->work()});
  }
  std::vector<Overlap> overlaps;
  for (const Outcome& outcome : simulate(jobs, for_repeats(std::move(options)))) {
    const Seconds alone = jobs[overlaps.size()].job.loop().computation;
    overlaps.push_back({.overall = outcome.timing.max, .share = std::clamp(2 - outcome.timing.max / alone, 0.0, 1.0)});
  }
  return overlaps;
}

std::vector<Seconds> hidden_communication(const std::vector<const Prediction*>& predictions,
                                          SimulationOptions options) {
  std::vector<Seconds> hidden(predictions.size());
  if (options.engine == Engine::Hockney || !predictions.front()->job.program->has_started_calls()) return hidden;
  std::vector<Job> jobs;
  jobs.reserve(predictions.size());
  for (const Prediction* prediction : predictions) jobs.emplace_back(prediction->job).program->waits_at_once = true;
  const std::vector<Prediction> in_turn =
      predict(std::move(jobs), for_repeats(std::move(options)), Allocation::AsGiven);
  for (std::size_t nth = 0; nth < predictions.size(); ++nth)
    hidden[nth] = std::max(Seconds(0), in_turn[nth].timing.mean - predictions[nth]->timing.mean);
  return hidden;
}

}  // namespace collsim
