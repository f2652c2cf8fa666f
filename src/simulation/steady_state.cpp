#include "simulation/steady_state.hpp"

#include <algorithm>
#include <cmath>

#include "engines/flow/flow_engine.hpp"

namespace collsim {
namespace {

constexpr int least_rounds = 64;
/// A search that fails adds no more than this share.
constexpr double most_share_played = 0.3;
/// Beside the peers of a logarithmic part, such as the scatter before a ring.
constexpr double most_peers_per_rank = 4;
/// The share by which the times of a round may differ.
constexpr double steady_within = 0.005;
/// The first rounds also hold the start, which is played as it is.
constexpr double start_within = 0.05;

bool is_one_regular_call(const Program& program) {
  const std::vector<Phase> phases = program.phases();
  const Phase& phase = phases.front();
  return phases.size() == 1 && phase.repeats == 1 && phase.call && !phase.call->is_uneven && !phase.is_started &&
         !program.ranks_differ();
}

/// The same job with that many rounds of each long schedule.
Job shortened(const Job& job, int rounds) {
  Job shorter = job;
  shorter.program->most_rounds = rounds;
  return shorter;
}

}  // namespace

std::optional<SteadyStateSearch> SteadyStateSearch::of(const Job& job, const Work& work) {
  const Platform& platform = job.machine->platform();
  const Placement& placement = job.machine->placement();
  if (platform.is_solved_exactly || platform.node.noise > Seconds(0) || work.is_sample || work.other_messages > 0 ||
      work.distinct_pairs > most_peers_per_rank * placement.ranks())
    return std::nullopt;
  // A block crosses a cable once for each node that it passes, so a sample passes whole nodes.
  const int period = 2 * placement.most_ranks_per_node();
  const int rounds = period * divide_up(least_rounds, period);
  if (3 * rounds > most_share_played * placement.ranks()) return std::nullopt;
  if (!is_one_regular_call(*job.program)) return std::nullopt;
  const auto messages_with = [&](int played) { return shortened(job, played).program->work().messages; };
  const double share = 3 * messages_with(rounds) / work.messages;
  if (!(share <= most_share_played)) return std::nullopt;
  return SteadyStateSearch{.ring = job, .few_rounds = rounds, .share_played = share};
}

std::optional<Timing> SteadyStateSearch::run(const Monitor& monitor) const {
  const Timing bare = run_on_flow(shortened(ring, 0), monitor);
  const Timing few = run_on_flow(shortened(ring, few_rounds), monitor);
  const Job longer = shortened(ring, 2 * few_rounds);
  Timing timing = run_on_flow(longer, monitor);
  const Seconds step = timing.mean - few.mean;
  if (!(std::abs((few.mean - bare.mean) / step - 1) <= start_within)) return std::nullopt;
  for (const Seconds other : {timing.min - few.min, timing.max - few.max}) {
    if (!(std::abs(other / step - 1) <= steady_within)) return std::nullopt;
  }
  const double steps_left = 2 * (longer.program->sample().value_or(Program::Sample()).scales.front().rounds - 1);
  for (Seconds* time : {&timing.min, &timing.max, &timing.mean, &timing.phases.front()}) *time += step * steps_left;
  timing.messages += std::llround(static_cast<double>(timing.messages - few.messages) * steps_left);
  (timing.solver += bare.solver) += few.solver;
  return timing;
}

}  // namespace collsim
