#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/findings/verdict.hpp"
#include "analysis/locate/wiring.hpp"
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

/// Hosts that reach each other well, and the others badly or not at all.
struct HostGroups {
  std::vector<std::vector<int>> members;
  /// Of the pairs between groups, as a share of a sound pair's; 0 where they failed.
  double speed = 0;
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
  /// Of all tests, those that are far faster than the usual one.
  double share_of_fast_pairs = 0;
  std::vector<FailedPair> failed;
  /// Of those, the ones that cross no suspect and join no groups.
  std::vector<FailedPair> unexplained_failures;
  std::optional<HostGroups> groups;
  /// The usual bandwidth over what the platform's routes allow.
  std::optional<double> share_of_link;
  Coverage coverage;
  /// Null if nodes alone were solved for.
  std::shared_ptr<const Platform> platform;
  std::vector<std::string> notes;
};

struct LocateOptions {
  Platform platform;
  /// If not, only the platform's hosts count.
  bool uses_routes = false;
  /// The name of a known fabric.
  std::optional<std::string> hardware;
  PassMark pass_mark;
  Workers workers;
};

/// Throws InputError.
[[nodiscard]] Localisation locate(PairRuns runs, const LocateOptions& options);

/// It is healthy only if every host was tested, the noise is small, and the usual pair is as fast as it should be.
[[nodiscard]] Verdict verdict_on_pairs(const Localisation& found, const PairRuns& runs, const LocateOptions& options);

/// The sets of two or more hosts that the pairs join, largest first.
[[nodiscard]] std::vector<std::vector<int>> joined_hosts(int hosts, const std::vector<HostPair>& pairs);

/// Groups whose own pairs are fast while those between them are slow, if there are any. A speed of 0 is a failure.
/// If there are, it sets `is_between` for each pair.
[[nodiscard]] std::optional<HostGroups> find_host_groups(int hosts, const std::vector<PairSpeed>& pairs,
                                                         std::vector<bool>& is_between);

}  // namespace collsim
