#include "analysis/tune/search.hpp"

#include <algorithm>

#include "analysis/load_bound.hpp"
#include "programs/runtime/local_work.hpp"
#include "programs/runtime/send_history.hpp"
#include "simulation/effort.hpp"

namespace collsim {
namespace {

constexpr Seconds longest_candidate{600};
/// Rounding does not make a winner.
constexpr double same_time = 1 - 1e-6;

/// What the root or the rank after it spends on its own steps, even if it never waits.
Seconds own_work(const Job& job) {
  const Machine& machine = *job.machine;
  const Shape shape = job.loop().shape();
  Seconds most;
  for (const int number : {shape.root, (shape.root + 1) % shape.ranks}) {
    const Rank rank{number};
    Seconds busy;
    Steps steps = perform(job.loop().choice, Call::of(shape, number));
    SendHistory history;
    while (const Step* next = steps.next()) {
      const Delivery delivery = history.note(*next);
      if (next->sends()) busy += machine.cost(next->source.size, rank, next->to, delivery).send_overhead;
      if (next->receives())
        busy += machine.cost(next->target.size, next->from, rank, {.medium = next->medium}).receive_overhead;
      if (next->kind == Step::Kind::Copy || next->kind == Step::Kind::Reduce) busy += local_work(*next, machine, rank);
    }
    most = std::max(most, busy);
  }
  return most;
}

bool cannot_beat(const Job& job, Seconds time, const SimulationOptions& options) {
  if (options.engine == Engine::Hockney || job.machine->is_on_gpus() || !job.loop().calls_are_apart()) return false;
  // The load of a sample bounds nothing.
  return own_work(job) >= time ||
         (job.program->most_rounds == all_rounds && load_bounds(job).communication.time >= time);
}

}  // namespace

TimedChoice predict_rival(Job job, const Choice& choice, const Prediction& usual, const SimulationOptions& options) {
  job.loop().choice = choice;
  Prediction rival = predict(std::move(job), options);
  borrow_correction(rival, usual);
  return {.choice = choice, .time = rival.timing.max, .adjustment = rival.adjustment};
}

SearchResult find_fastest(Job job, const TimedChoice& known, std::vector<Choice> candidates,
                          const SimulationOptions& options) {
  const Shape shape = job.loop().shape();
  const HockneyModel model = options.hockney.applied_to(*job.machine);
  // The likely winners go first, so that the bounds exclude more of the rest.
  std::ranges::stable_sort(candidates, {}, [&](const Choice& choice) { return model.time(cost_of(choice, shape)); });
  SearchResult result{known};
  for (const Choice& candidate : candidates) {
    if (resolve(candidate, shape) == resolve(known.choice, shape)) continue;
    job.loop().choice = candidate;
    const PlannedJob planned = plan(job, options);
    const Effort effort = effort_of(options.engine, *job.machine, planned.work);
    if (!options.force && (effort.time > longest_candidate || effort.memory * options.workers.jobs > usable_memory())) {
      if (own_work(job) < result.best.time) result.skipped.push_back(candidate);
      continue;
    }
    if (cannot_beat(planned.job, result.best.time * (1 - least_gain_sought), options)) continue;
    const Seconds time = simulate({planned}, options.alone()).front().timing.max;
    ++result.simulated;
    if (time < result.best.time * same_time) result.best = {.choice = candidate, .time = time};
  }
  return result;
}

}  // namespace collsim
