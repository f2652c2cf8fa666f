#include "analysis/what_ifs.hpp"

#include <algorithm>

#include "prediction/scaling.hpp"

namespace collsim {

Timing on_ideal_network(Job job, bool approximate, const Monitor& monitor) {
  /// Any less, and a double could not hold a message's time beside hours of computation.
  constexpr double next_to_nothing = 1e-4;
  return with_all_calls_scaled(std::move(job), approximate, next_to_nothing, monitor);
}

WhatIfs what_ifs_of(const Prediction& prediction, Levers levers, const Workers& workers) {
  const Job& job = prediction.job;
  const Outcome& outcome = prediction.simulated;
  WhatIfs all;
  if (outcome.timing.max == Seconds(0)) return all;
  for (const Lever& lever : levers_of(*job.machine)) {
    if (levers == Levers::All || lever.id == LeverId::Network || lever.id == LeverId::Latency)
      all.gains.push_back(
          {.lever = &lever, .is_halved = lever.id == LeverId::Latency || lever.id == LeverId::Overhead});
  }
  const double messages = static_cast<double>(outcome.played_messages);
  const auto find_imbalance = [&](const Monitor& monitor) {
    const Seconds in_calls = job.program->communication_time(prediction.timing);
    const Seconds waiting = job.program->communication_time(on_ideal_network(job, outcome.is_approximate, monitor));
    all.imbalance = in_calls > Seconds(0) ? std::min(1.0, waiting / in_calls) : 0;
  };
  std::vector<Task> tasks{{.run = find_imbalance, .steps = messages}};
  for (WhatIfs::Gain& gain : all.gains) {
    const auto find_gain = [&](const Monitor& monitor) {
      Platform platform = job.machine->platform();
      gain.lever->scale(platform, gain.is_halved ? 0.5 : 2);
      gain.saving =
          1 - simulate_variant(job.on(std::move(platform)), outcome.is_approximate, monitor).max / outcome.timing.max;
    };
    tasks.push_back({.run = find_gain, .steps = messages});
  }
  workers.run(std::move(tasks));
  return all;
}

}  // namespace collsim
