#pragma once

#include <vector>

#include "platform/levers.hpp"
#include "prediction/predict.hpp"

namespace collsim {

/// What better hardware would do for a whole program.
struct WhatIfs {
  struct Gain {
    const Lever* lever = nullptr;
    /// Whether the lever is a time, which is halved. A rate is doubled.
    bool is_halved = false;
    /// The share of the run time that this saves.
    double saving = 0;
  };

  /// The share of the time in calls that would remain if communication took no time: the wait for ranks that compute
  /// for longer.
  double imbalance = 0;
  std::vector<Gain> gains;
};

enum class Levers : bool { BandwidthAndLatency, All };

/// The job's times if its calls took none of their own.
[[nodiscard]] Timing on_ideal_network(Job job, bool approximate, const Monitor& monitor);
/// Simulates the program once more for each lever, and once on an ideal network.
[[nodiscard]] WhatIfs what_ifs_of(const Prediction& prediction, Levers levers, const Workers& workers);

}  // namespace collsim
