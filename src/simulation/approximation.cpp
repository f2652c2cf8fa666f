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
  const Timing base = engine({.machine = job.machine, .program = sample->without_rounds.get()}, monitor);
  // The ranks end about as far apart as in the sample.
  const Seconds more = std::max(Seconds(0), timing.mean - base.mean) * (sample->scale - 1);
  for (Seconds* time : {&timing.min, &timing.max, &timing.mean, &timing.phases.front()}) *time += more;
  timing.messages = base.messages + std::llround(static_cast<double>(timing.messages - base.messages) * sample->scale);
  return timing;
}

}  // namespace collsim
