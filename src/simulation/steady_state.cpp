// A long ring repeats one round, a workload the turns of a `repeat`, and a pipeline the steps of a segment. Soon each
// further one takes the same time, and the whole time follows without playing the rest.

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "simulation/shortcuts.hpp"

namespace collsim {
namespace {

/// For each phase, the share of it that a sample plays.
std::vector<double> shares_played(const Program& program) {
  return mapped(program.sample().value_or(Program::Sample()).scales, [&](const Program::Sample::Scale scale) {
    return program.most_rounds == 0 ? 0 : 1 / (scale.rounds * scale.calls);
  });
}

/// Each phase goes on as it did from the shorter part to the longer. Sooner or later a slow rank holds up all others,
/// at a time that the parts do not show. So the doubt is how much further the first and the last rank would drift
/// apart.
Extrapolation at_common_pace(const Work& whole, std::span<const PlayedJob> parts) {
  const Timing& shorter = parts.front().timing;
  const Timing& longer = parts.back().timing;
  const std::vector<double> before = shares_played(*parts.front().job.program);
  const std::vector<double> shares = shares_played(*parts.back().job.program);
  Timing timing = longer;
  Seconds growth;
  Seconds rest;
  double most_steps_left = 0;
  for (std::size_t nth = 0; nth < timing.phases.size(); ++nth) {
    if (shares[nth] == before[nth]) continue;
    const double steps_left = (1 - shares[nth]) / (shares[nth] - before[nth]);
    const Seconds step = longer.phases[nth] - shorter.phases[nth];
    timing.phases[nth] += step * steps_left;
    growth += step;
    rest += step * steps_left;
    most_steps_left = std::max(most_steps_left, steps_left);
  }
  Seconds drift;
  for (Seconds Timing::* time : {&Timing::min, &Timing::max, &Timing::mean}) {
    const Seconds own_growth = longer.*time - shorter.*time;
    timing.*time += rest;
    drift = std::max({drift, own_growth - growth, growth - own_growth});
  }
  // The work is an estimate, which the counts of the parts correct.
  const double played = parts.back().job.program->work().messages;
  const double more = (whole.messages - played) / (played - parts.front().job.program->work().messages);
  timing.messages += std::llround(static_cast<double>(longer.messages - shorter.messages) * more);
  return {.timing = timing, .doubt = drift * most_steps_left / timing.mean};
}

/// For a call with that many segments. In a tree, a slow branch need never hold up the others.
Extrapolation at_own_paces(double segments, std::span<const PlayedJob> parts) {
  const Timing& shorter = parts.front().timing;
  const Timing& longer = parts.back().timing;
  const int played = parts.back().job.program->most_segments;
  const double steps_left = (segments - played) / (played - parts.front().job.program->most_segments);
  Timing timing = longer;
  for (Seconds Timing::* time : {&Timing::min, &Timing::max, &Timing::mean})
    timing.*time += (longer.*time - shorter.*time) * steps_left;
  timing.phases = {timing.mean = std::min(timing.mean, timing.max)};
  timing.min = std::min(timing.min, timing.mean);
  timing.messages += std::llround(static_cast<double>(longer.messages - shorter.messages) * steps_left);
  return {.timing = timing};
}

/// Its rungs play `shortest` of what `limit` counts, then `first`, and then twice as many each.
Ladder cut_short(const Job& job, int Program::* limit, int shortest, int first, decltype(Ladder::estimate) estimate) {
  const auto shortened = [=](int rung) {
    Job shorter = job;
    (*shorter.program).*limit = rung == 0 ? shortest : first << (rung - 1);
    return shorter;
  };
  return {.job_at = shortened, .estimate = std::move(estimate), .rungs_per_estimate = 2};
}

/// Absent unless that is all that the program does.
std::optional<TimedCall> only_call_of(const Program& program) {
  const std::vector<Phase> phases = program.phases();
  const Phase& phase = phases.front();
  if (phases.size() > 1 || phase.repeats > 1 || !phase.call || phase.call->is_uneven || phase.is_started)
    return std::nullopt;
  return phase.call;
}

}  // namespace

std::optional<Attempt> by_steady_rounds(const Job& job, const Work& work) {
  /// Beside the peers of a logarithmic part, such as the scatter before a ring.
  constexpr double most_peers_per_rank = 4;
  constexpr int fewest_rounds = 32;
  const Placement& placement = job.machine->placement();
  // To NCCL, a limit on the rounds means that it may merge any slices.
  if (job.program->library->is_nccl() || !only_call_of(*job.program) ||
      work.distinct_pairs > most_peers_per_rank * placement.ranks())
    return std::nullopt;
  // A block crosses a cable once for each node that it passes, so a sample passes whole nodes. Some schedules
  // alternate.
  const int period = 2 * placement.most_ranks_per_node();
  return by_refinement(Shortcut::SteadyState, work,
                       cut_short(job, &Program::most_rounds, 0, period * divide_up(fewest_rounds, period),
                                 std::bind_front(at_common_pace, work)));
}

std::optional<Attempt> by_steady_turns(const Job& job, const Work& work) {
  return by_refinement(Shortcut::SteadyState, work,
                       cut_short(job, &Program::most_turns, 2, 4, std::bind_front(at_common_pace, work)));
}

std::optional<Attempt> by_steady_segments(const Job& job, const Work& work) {
  const std::optional<TimedCall> call = only_call_of(*job.program);
  if (!call || !traits(call->shape.collective).rooted || traits(call->shape.collective).blocked) return std::nullopt;
  const Choice choice = resolve(call->choice, call->shape);
  // The library would choose other algorithms for the parts of a shorter message.
  if (choice.tuning.segment == no_bytes || choice.algorithm->parts != nullptr) return std::nullopt;
  const double segments = call->shape.bytes.real() / choice.tuning.segment.real();
  return by_refinement(Shortcut::SteadyState, work,
                       cut_short(job, &Program::most_segments, 8, 16, std::bind_front(at_own_paces, segments)));
}

}  // namespace collsim
