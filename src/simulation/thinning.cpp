#include "simulation/shortcuts.hpp"

namespace collsim {

namespace {

/// Its steps have weights that make up for those left out.
Extrapolation as_played(std::span<const PlayedJob> rung) { return {.timing = rung.front().timing}; }

}  // namespace

std::optional<Attempt> by_thinning(const Job& job, const Work& work) {
  // Those two change what posted messages mean: the first puts them in turn, and the second behind their rank's calls.
  if (job.machine->platform().one_at_a_time || job.program->has_started_calls()) return std::nullopt;
  const auto thinned = [job](int rung) {
    Job thinner = job;
    thinner.program->shifts_per_node = static_cast<std::uint16_t>(1 << rung);
    return thinner;
  };
  return by_refinement(Shortcut::ThinnedShifts, work, {.job_at = thinned, .estimate = as_played});
}

std::optional<Attempt> by_sampled_iterations(const Job& job, const Work& work) {
  /// Fewer take under a second, which is no reason to leave any out.
  constexpr double fewest_messages = 1e6;
  constexpr int fewest_stretches = 16;
  if (work.messages < fewest_messages) return std::nullopt;
  const auto sampled = [job](int rung) {
    Job sample = job;
    sample.program->most_stretches = fewest_stretches << rung;
    return sample;
  };
  return by_refinement(Shortcut::SampledIterations, work, {.job_at = sampled, .estimate = as_played});
}

}  // namespace collsim
