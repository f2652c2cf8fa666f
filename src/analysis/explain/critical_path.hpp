#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/parallel.hpp"
#include "programs/job.hpp"

namespace collsim {

/// docs/commands.md defines them.
enum class PathPart : std::uint8_t { Overhead, Latency, Transfer, Contention, Waiting, Reduction };
inline constexpr std::array<std::string_view, 6> path_part_names{"overhead",   "latency", "transfer",
                                                                 "contention", "waiting", "reduction"};

struct PathParts {
  std::array<Seconds, path_part_names.size()> times{};

  Seconds& operator[](PathPart part) { return times[index(part)]; }
  Seconds operator[](PathPart part) const { return times[index(part)]; }
  [[nodiscard]] Seconds total() const;
  [[nodiscard]] PathParts scaled(double factor) const;
};

/// All times are for one call, as the benchmark reports it.
struct Dissection {
  Rank slowest{};
  /// Of the chain of events that ends the slowest rank's call. They sum to its time.
  PathParts parts;
  /// What the same steps would take if no two messages ever shared anything.
  Seconds uncontended;
  /// For each link: how long it would take to carry its bytes at full rate.
  std::vector<Seconds> busy;
};

/// Runs the job on flow. Memory follows the ranks and the messages in flight.
[[nodiscard]] Dissection dissect(const Job& job, const Monitor& monitor = {});

}  // namespace collsim
