#include "simulation/refinement.hpp"

namespace collsim {

std::optional<Attempt> by_thinning(const Job& job, const Work& work) {
  // Those two change what posted messages mean: the first puts them in turn, and the second behind their rank's calls.
  if (job.machine->platform().one_at_a_time || job.program->has_started_calls()) return std::nullopt;
  const auto thinned = [job](int rung) {
    Job thinner = job;
    thinner.program->shifts_per_node = static_cast<std::uint16_t>(1 << rung);
    return thinner;
  };
  const auto as_played = [](std::span<const PlayedJob> rung) { return Estimate{rung.front().timing}; };
  return by_refinement(Shortcut::ThinnedShifts, work, {.job_at = thinned, .estimate = as_played});
}

}  // namespace collsim
