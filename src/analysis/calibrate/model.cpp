#include "analysis/calibrate/model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "analysis/validate/setup.hpp"
#include "core/lists.hpp"
#include "platform/platform_file.hpp"
#include "simulation/effort.hpp"

namespace collsim {

Model::Model(Platform platform, std::shared_ptr<const Library> library)
    : platform_(std::make_shared<const Platform>(std::move(platform))), library_(std::move(library)) {}

Model Model::with(const std::vector<Override>& changes) const {
  return {with_overrides(*platform_, changes), library_};
}

const Site& Model::site_for(const Experiment& experiment) const {
  Site& site = sites_[{experiment.layout, experiment.hosts}];
  if (site.machine) return site;
  const std::shared_ptr<const Platform> platform =
      experiment.hosts.empty() ? platform_ : std::make_shared<const Platform>(on_hosts(*platform_, experiment.hosts));
  return site = make_site(platform, experiment.layout, library_);
}

Job Model::job_for(const Observation& observation) const {
  const Experiment& experiment = observation.experiment;
  const Site& site = site_for(experiment);
  const Operation operation{
      .collective = experiment.collective, .bytes = observation.bytes, .bytes_are_vector = experiment.bytes_are_vector};
  BenchmarkLoop loop(site.world, library_, operation, experiment.method);
  loop.iterations = experiment.iterations;
  loop.gpus_per_thread = experiment.gpus_per_thread;
  loop.choice = experiment.forced ? *experiment.forced : library_->choose(loop.shape());
  return {.machine = site.machine, .program = loop};
}

Probe Model::probe(const Observation& observation, const Choice& choice, int most_rounds) const {
  Job job = job_for(observation);
  job.loop().choice = choice;
  const Work work = job.program->plan_replay(most_rounds);
  return {.observation = &observation,
          .choice = choice,
          .most_rounds = job.program->most_rounds,
          .work = work,
          .effort = effort_of(Engine::Flow, *job.machine, work).time};
}

Probe Model::probe(const Observation& observation, int most_rounds) const {
  return probe(observation, job_for(observation).loop().choice, most_rounds);
}

std::vector<Probe> Model::whole_probes(const std::vector<Observation>& observations) const {
  return mapped(observations, [&](const Observation& observation) {
    return probe(observation, rounds_to_sample(observation.experiment.layout.ranks));
  });
}

std::vector<Probe> Model::shortened(std::vector<Probe> probes, Replay replay) const {
  for (Probe& shorter : probes) {
    const Experiment& experiment = shorter.observation->experiment;
    if (experiment.method == Method::NcclTests) continue;
    if (replay.most_rounds < shorter.most_rounds)
      shorter = probe(*shorter.observation, shorter.choice, replay.most_rounds);
    // A pattern has no barrier between its calls, so its first is unlike the rest.
    const int calls = overlaps_calls(experiment.method, experiment.collective)
                          ? divide_up(shorter.work.calls * replay.most_calls, most_pattern_calls / 4)
                      : traits(experiment.collective).pattern ? replay.most_calls
                                                              : 1;
    if (calls >= shorter.work.calls) continue;
    shorter.effort = shorter.effort * (1.0 * calls / shorter.work.calls);
    shorter.work.calls = calls;
  }
  return probes;
}

std::vector<double> Model::residuals(std::span<const Probe> probes, const Workers& workers) const {
  std::vector<double> residuals(probes.size());
  std::vector<Task> tasks;
  tasks.reserve(probes.size());
  for (std::size_t nth = 0; const Probe& probe : probes) {
    const Observation& observation = *probe.observation;
    Job job = job_for(observation);
    job.loop().choice = probe.choice;
    job.loop().calls = probe.work.calls;
    job.program->most_rounds = probe.most_rounds;
    tasks.push_back(
        {probe.effort.value(), [job, &probe, &observation, &residual = residuals[nth++]](const Monitor& monitor) {
           const Timing timing = simulate_variant(PlannedJob{job, probe.work}, true, monitor);
           const Seconds time = observation.experiment.has_means ? timing.mean : timing.max;
           residual = std::log(observation.time / std::max(time, Seconds(1e-9)));
         }});
  }
  Workers{.jobs = workers.jobs, .monitor = workers.monitor}.run(std::move(tasks));
  return residuals;
}

std::vector<Probe> affordable(const std::vector<Probe>& probes, Seconds budget) {
  std::vector<std::size_t> order(probes.size());
  std::iota(order.begin(), order.end(), 0);
  // Steps of the golden ratio thin each table evenly.
  std::ranges::stable_sort(order, {}, [&](std::size_t nth) {
    return probes[nth].effort * std::fmod(static_cast<double>(nth + 1) * std::numbers::phi, 1.0);
  });
  std::vector<bool> is_kept(probes.size());
  for (const std::size_t nth : order) {
    is_kept[nth] = probes[nth].effort <= budget;
    if (is_kept[nth]) budget -= probes[nth].effort;
  }
  std::vector<Probe> kept;
  for (std::size_t nth = 0; nth < probes.size(); ++nth) {
    if (is_kept[nth]) kept.push_back(probes[nth]);
  }
  return kept;
}

double soft_loss(double residual, double scale) { return std::hypot(1.0, residual / scale) - 1; }

}  // namespace collsim
