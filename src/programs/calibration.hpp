#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "programs/program.hpp"

namespace collsim {

/// Factors by size, interpolated between sizes and constant beyond them; 1 if there are none.
using FactorsBySize = std::map<Bytes, double>;
[[nodiscard]] double interpolated(const FactorsBySize& factors, Bytes size);

/// The runs that a correction was learnt from, beside its most nodes and its sizes.
struct MeasuredRuns {
  int least_nodes = 1;
  int least_ranks_per_node = 1;
  int most_ranks_per_node = 1;
  std::set<Method> methods;
};

/// Measured over simulated time, by the size of the call or of its algorithm's messages.
struct Correction {
  Collective collective{};
  /// By name; its settings do not count.
  std::string algorithm;
  /// The most that it was measured on. Runs inside one node have corrections of their own.
  int nodes = 1;
  bool is_by_message = false;
  FactorsBySize factors;
  /// How the factors change as the nodes double. It is carried one doubling beyond `nodes`, and no further.
  FactorsBySize trend;
  MeasuredRuns measured;

  /// How much of the correction holds for the call: 1 among the measured runs and near them, fading to 0 further off.
  [[nodiscard]] double evidence_for(const TimedCall& call) const;
  /// Otherwise the measured runs had another algorithm at the call's size, or did not reach it.
  [[nodiscard]] bool has_measured_size_of(const TimedCall& call) const;
  [[nodiscard]] double at(Bytes size, Bytes message, int job_nodes) const;
  /// The part of that which comes from the trend.
  [[nodiscard]] double trend_at(Bytes size, Bytes message, int job_nodes) const;
};

/// How far four of five predictions are off at most, as factors.
struct ErrorRange {
  /// At the scale that was measured.
  double at_scale = 1;
  /// What each doubling of the nodes beyond that adds, as an independent error.
  double error_per_doubling = 1;
  int largest_nodes = 1;
};

/// The `calibration` section of a platform. docs/calibration.md gives the format.
struct Calibration {
  Method method = Method::Imb;
  /// A library's file, whole.
  Setting library;
  /// Otherwise the user or the files named it, so its changes of algorithm are known.
  bool library_is_inferred = false;
  /// Whether any measurement was limited by the cables between switches.
  bool loaded_uplinks = false;
  std::vector<Correction> corrections;
  std::map<Collective, ErrorRange> ranges;
  /// For an algorithm that was never measured.
  ErrorRange unseen_range;

  /// Null for an algorithm that was never measured.
  [[nodiscard]] const Correction* correction_for(const TimedCall& call) const;
  /// What the call's simulated time is multiplied by.
  [[nodiscard]] double factor_for(const TimedCall& call) const;
};

/// Absent for a platform without one. Throws InputError.
[[nodiscard]] std::optional<Calibration> read_calibration(const Platform& platform);
[[nodiscard]] Setting to_setting(const Calibration& calibration);

/// The mean size of the messages on the longest path of the call's algorithm.
[[nodiscard]] Bytes typical_message(const TimedCall& call);
/// The name of the algorithm that the call runs, after any fallback.
[[nodiscard]] std::string_view algorithm_of(const TimedCall& call);

}  // namespace collsim
