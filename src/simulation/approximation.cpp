#include "simulation/approximation.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {

int rounds_to_sample(int ranks) {
  constexpr int affordable_messages = 20'000'000;
  return std::clamp(affordable_messages / ranks, 64, 3072);
}

Timing run_and_extrapolate(const JobView& job, const std::function<Timing(const JobView&, const Monitor&)>& engine,
                           const Monitor& monitor) {
  Timing timing = engine(job, monitor);
  const std::optional<Program::Sample> sample = job.program->sample();
  if (!sample) return timing;
  const Timing base = sample->without_rounds
                          ? engine({.machine = job.machine, .program = sample->without_rounds.get()}, monitor)
                          : timing;
  for (std::size_t nth = 0; nth < timing.phases.size(); ++nth) {
    const Program::Sample::Scale scale = sample->scales[nth];
    const Seconds played = timing.phases[nth];
    const Seconds of_rounds = std::max(Seconds(0), played - base.phases[nth]) * (scale.rounds - 1);
    const Seconds more = of_rounds + (played + of_rounds) * (scale.calls - 1);
    // The ranks end about as far apart as in the sample.
    for (Seconds* time : {&timing.min, &timing.max, &timing.mean, &timing.phases[nth]}) *time += more;
  }
  timing.messages += std::llround(sample->messages_left_out);
  return timing;
}

}  // namespace collsim
