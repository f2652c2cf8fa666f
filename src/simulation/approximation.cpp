#include "simulation/approximation.hpp"

#include <algorithm>
#include <cmath>
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"

namespace collsim {

Timing play_on(Engine engine, const Job& job, const Monitor& monitor) {
  return engine == Engine::Smpi ? run_on_smpi(job, monitor) : run_on_flow(job, monitor);
}

Timing run_and_extrapolate(const Job& job, Engine engine, const Monitor& monitor) {
  Timing timing = play_on(engine, job, monitor);
  const std::optional<Program::Sample> sample = job.program->sample();
  if (!sample) return timing;
  const Timing base = sample->without_rounds
                          ? play_on(engine, {.machine = job.machine, .program = *sample->without_rounds}, monitor)
                          : timing;
  for (std::size_t nth = 0; nth < timing.phases.size(); ++nth) {
    const Program::Sample::Scale scale = sample->scales[nth];
    const Seconds played = timing.phases[nth];
    const Seconds of_rounds = std::max(Seconds(0), played - base.phases[nth]) * (scale.rounds - 1);
    const Seconds more = of_rounds + (played + of_rounds) * (scale.calls - 1);
    // The ranks end about as far apart as in the sample.
    for (Seconds* time : {&timing.min, &timing.max, &timing.mean, &timing.phases[nth]}) *time += more;
  }
  if (sample->without_rounds) timing.solver += base.solver;
  timing.messages += std::llround(sample->messages_left_out);
  return timing;
}

}  // namespace collsim
