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
  /// Zero for a test that failed.
  std::optional<Rate> bandwidth;
};

/// Runs of one test between pairs of nodes.
struct PairRuns {
  std::vector<std::string> hosts;
  std::vector<PairRun> runs;
  /// Absent for a CSV file, which does not name its benchmark.
  std::optional<Directions> directions;
  /// From the script of a plan that knew no names: the hosts, in the order of their places in the fabric.
  std::vector<std::string> planned_order;
  std::vector<std::string> warnings;

  /// Throws InputError past a limit.
  void add(const std::string& source, const std::string& target, std::optional<Seconds> latency,
           std::optional<Rate> bandwidth);

 private:
  int place_of(const std::string& host);

  std::map<std::string, int> places_;
};

/// Reads the output of the script of `locate --plan`, CSV files of pairs, and benchmark files of one pair each.
/// `hosts_of` has the host lists that the user gave for such files. Throws InputError.
[[nodiscard]] PairRuns read_pair_runs(const std::vector<std::string>& files,
                                      const std::map<std::string, std::string>& hosts_of);

}  // namespace collsim
