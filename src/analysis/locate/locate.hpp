#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/locate/coverage.hpp"
#include "analysis/verdict.hpp"
#include "core/parallel.hpp"

namespace collsim {

struct Suspect {
  Part part;
  /// The share of its bandwidth that it keeps or, if `is_by_latency`, the usual latency over its own.
  double speed = 1;
  bool is_by_latency = false;
  /// That cross it.
  int pairs = 0;
  std::string evidence;
  /// Parts that would explain the same pairs about as well.
  std::vector<Part> alternatives;
};

/// The result of one pair, against that of a sound one.
struct PairSpeed {
  HostPair hosts;
  float speed = 1;
};

struct Localisation {
  Verdict verdict;
  /// Worst first.
  std::vector<Suspect> suspects;
  /// In the order of the fabric.
  std::vector<std::string> hosts;
  /// By bandwidth if `usual_bandwidth` is known, and otherwise by latency.
  std::vector<PairSpeed> pairs;
  std::optional<Rate> usual_bandwidth;
  std::optional<Seconds> usual_latency;
  /// The standard deviation of a pair's result, as a share.
  double noise = 0;
  /// Pairs that are far slower than the suspects explain, worst first.
  std::vector<PairSpeed> unexplained;
  Coverage coverage;
  /// Null if nodes alone were solved for.
  std::shared_ptr<const Platform> platform;
  std::vector<std::string> notes;
};

/// With `uses_routes` off, only the platform's hosts count. Throws InputError.
[[nodiscard]] Localisation locate(PairRuns runs, const Platform& platform, bool uses_routes, const Workers& workers);

}  // namespace collsim
