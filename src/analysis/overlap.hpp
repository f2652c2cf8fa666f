#pragma once

#include <vector>

#include "prediction/predict.hpp"

// How much communication the computation beside it hides.
namespace collsim {

/// A non-blocking collective with computation between its start and its wait, as IMB-NBC and OSU time it.
struct Overlap {
  Seconds overall;
  /// The share of the call's own time that the computation hid.
  double share = 0;
};

struct OverlapTrial {
  /// Of the call with nothing beside it.
  const Prediction* alone = nullptr;
  /// Absent: the platform's.
  std::optional<MessageProgress> progress;
};

/// Whether the row is of a non-blocking call that was simulated, and took any time.
[[nodiscard]] bool can_overlap(const Prediction& prediction);
/// The benchmarks compute for as long as the call takes alone.
[[nodiscard]] std::vector<Overlap> simulate_overlap(const std::vector<OverlapTrial>& trials, SimulationOptions options);

/// For each workload: how much longer the mean rank would take if it ended each non-blocking call where it starts it.
[[nodiscard]] std::vector<Seconds> hidden_communication(const std::vector<const Prediction*>& predictions,
                                                        SimulationOptions options);

}  // namespace collsim
