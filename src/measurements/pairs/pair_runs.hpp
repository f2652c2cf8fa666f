#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace collsim {

inline constexpr int fewest_paired_hosts = 3;
inline constexpr int most_paired_hosts = 16'384;
inline constexpr std::size_t most_pair_runs = 5'000'000;

/// How a test between two nodes uses the two directions.
enum class Directions : std::uint8_t { PingPong, OneWay, BothAtOnce };

/// Two places in a list of hosts.
struct HostPair {
  int source = 0;
  int target = 0;
};

struct PairRun {
  HostPair hosts;
  std::optional<Seconds> latency;
  std::optional<Rate> bandwidth;
  /// The adapter that it used on both hosts, as a place in `PairRuns::rails`; -1 if the run does not say.
  int rail = -1;
};

/// A test that crashed, hung or gave 0.
struct FailedPair {
  HostPair hosts;
  int rail = -1;
  /// The file and line, and what the log says.
  std::string account;
};

struct PairNames {
  std::string source;
  std::string target;
  /// Empty if it is not known.
  std::string rail;
};

/// Runs of one test between pairs of nodes.
struct PairRuns {
  std::vector<std::string> hosts;
  std::vector<std::string> rails;
  std::vector<PairRun> runs;
  std::vector<FailedPair> failed;
  /// All pairs ran at once, so a sound one may have had less than its link.
  bool shares_links = false;
  bool is_planned = false;
  bool is_on_gpus = false;
  /// The bandwidths are of ping-pongs below 1 MiB, in which the latency still counts.
  bool has_small_messages = false;
  /// Absent for a CSV file, which does not name its benchmark.
  std::optional<Directions> directions;
  /// From the script of a plan that knew no names: the hosts, in the order of their places in the fabric.
  std::vector<std::string> planned_order;
  std::vector<std::string> warnings;

  /// Whether a sound pair's bandwidth should be that of its link.
  [[nodiscard]] bool shows_link_rate() const {
    return directions != Directions::BothAtOnce && !shares_links && !has_small_messages;
  }
  /// `result` needs no hosts. A bandwidth of 0 is a failure. These throw InputError past a limit.
  void add(const PairNames& names, PairRun result);
  void add_failure(const PairNames& names, std::string account);

 private:
  int place_of(const std::string& host);
  int rail_of(const std::string& name);

  std::map<std::string, int> places_;
};

/// Reads the output of the script of `locate --plan`, CSV files of pairs, mpiGraph, and logs of benchmarks on pairs.
/// `hosts_of` has the host lists that the user gave for such files. Throws InputError.
[[nodiscard]] PairRuns read_pair_runs(const std::vector<std::string>& files,
                                      const std::map<std::string, std::string>& hosts_of);

}  // namespace collsim
