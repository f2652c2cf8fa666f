#pragma once

#include <vector>

#include "engines/simulate.hpp"

namespace collsim {

/// Large messages fill the links with any algorithm, and a search for less than this would simulate them all.
inline constexpr double least_gain_sought = 0.01;

/// A choice and its t_max, before any correction of a calibrated platform.
struct Entrant {
  Choice choice;
  Seconds time;
};

struct SearchResult {
  Entrant best;
  int simulated = 0;
  /// Those that would take too long to simulate.
  std::vector<Choice> skipped;
};

/// The fastest among a known entrant and the candidates, on that job's call. A candidate is not simulated if a lower
/// bound shows that it cannot win by `least_gain_sought`.
[[nodiscard]] SearchResult find_fastest(Job job, const Entrant& known, std::vector<Choice> candidates,
                                        const SimulationOptions& options);

/// The job alone, with no progress shown.
[[nodiscard]] Outcome simulate_one(const Job& job, const SimulationOptions& options);

}  // namespace collsim
