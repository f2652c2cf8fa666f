#pragma once

#include <cstdint>
#include <vector>

#include "core/units.hpp"

namespace collsim {

/// What a simulation took, in counts that are the same on every computer.
struct SolverCounts {
  std::int64_t events = 0;
  std::int64_t rate_updates = 0;
  /// Whether some link was solved only to within a tolerance.
  bool used_tolerance = false;

  SolverCounts& operator+=(const SolverCounts& other) {
    events += other.events;
    rate_updates += other.rate_updates;
    used_tolerance = used_tolerance || other.used_tolerance;
    return *this;
  }
};

/// A program's time as a benchmark would report it, for one call or one pass: least, most and mean over the ranks.
struct Timing {
  Seconds min;
  Seconds max;
  Seconds mean;
  /// In that call or pass, from all ranks.
  std::int64_t messages = 0;
  /// The mean rank's time in each of the program's phases.
  std::vector<Seconds> phases;
  SolverCounts solver;

  [[nodiscard]] Timing scaled(double factor) const;
};

/// What the clocks of all ranks showed.
struct Clocks {
  /// For each rank, how long its clock ran.
  std::vector<Seconds> totals;
  /// For each time that the clocks ran, or for each phase that laps name, the sum over the ranks.
  std::vector<Seconds> laps;
  /// Sent while the sender's clock ran.
  std::int64_t messages = 0;

  SolverCounts solver;

  void add_to_lap(std::size_t lap, Seconds time) {
    if (lap >= laps.size()) laps.resize(lap + 1);
    laps[lap] += time;
  }
  /// As one phase, with the times divided by `divisor`.
  [[nodiscard]] Timing per_call(int calls, int divisor = 1) const;
};

}  // namespace collsim
