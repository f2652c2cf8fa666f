#pragma once

#include <optional>
#include <vector>

#include "prediction/predict.hpp"

namespace collsim {

/// Large messages fill the links with any algorithm, and a search for less than this would simulate them all.
inline constexpr double least_gain_sought = 0.01;

/// A choice and its t_max. `find_fastest` gives the simulated time, and `predict_rival` the corrected one.
struct TimedChoice {
  Choice choice;
  Seconds time;
  /// What the time has been corrected by, if it has.
  std::optional<Adjustment> adjustment;
};

struct SearchResult {
  TimedChoice best;
  int simulated = 0;
  /// Those that would take too long to simulate.
  std::vector<Choice> skipped;
};

/// The fastest among a known choice and the candidates, on that job's call. A candidate is not simulated if a lower
/// bound shows that it cannot win by `least_gain_sought`.
[[nodiscard]] SearchResult find_fastest(Job job, const TimedChoice& known, std::vector<Choice> candidates,
                                        const SimulationOptions& options);

/// The job under another choice, as `run` gives it beside the library's `usual` one.
[[nodiscard]] TimedChoice predict_rival(Job job, const Choice& choice, const Prediction& usual,
                                        const SimulationOptions& options);

}  // namespace collsim
