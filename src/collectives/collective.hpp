#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace collsim {

/// MPI's collectives, then the point-to-point patterns, then the non-blocking form of each collective.
enum class Collective : std::uint8_t {
  Barrier,
  Bcast,
  Reduce,
  Allreduce,
  Gather,
  Gatherv,
  Scatter,
  Scatterv,
  Allgather,
  Allgatherv,
  Alltoall,
  Alltoallv,
  ReduceScatter,
  ReduceScatterBlock,
  Scan,
  Exscan,
  PingPong,
  PingPing,
  Sendrecv,
  Exchange,
  OsuLatency,
  OsuBandwidth,
  OsuBibandwidth,
  OsuMultiLatency,
  OsuMultiBandwidth,
  Uniband,
  Biband,
  Halo,
  Ibarrier,
  Ibcast,
  Ireduce,
  Iallreduce,
  Igather,
  Igatherv,
  Iscatter,
  Iscatterv,
  Iallgather,
  Iallgatherv,
  Ialltoall,
  Ialltoallv,
  IreduceScatter,
  IreduceScatterBlock,
  Iscan,
  Iexscan,
};

[[nodiscard]] constexpr bool is_nonblocking(Collective collective) { return collective >= Collective::Ibarrier; }
/// Allreduce for Iallreduce, and any other itself.
[[nodiscard]] constexpr Collective blocking_form(Collective collective) {
  return is_nonblocking(collective)
             ? static_cast<Collective>(static_cast<int>(collective) - static_cast<int>(Collective::Ibarrier))
             : collective;
}
/// The inverse. A point-to-point pattern has only one form.
[[nodiscard]] constexpr Collective nonblocking_form(Collective collective) {
  return collective <= Collective::Exscan
             ? static_cast<Collective>(static_cast<int>(collective) + static_cast<int>(Collective::Ibarrier))
             : collective;
}

/// The messages that the bandwidth tests of OSU and IMB keep in flight.
inline constexpr int osu_window = 64;

struct CollectiveTraits {
  Collective id{};
  std::string_view name;
  /// As the benchmark suites spell it.
  std::string_view title;
  bool rooted = false;
  bool reduces = false;
  /// Its size is that of one block, of which there is one for each rank.
  bool blocked = false;
  /// The ranks' blocks may differ in size.
  bool uneven = false;
  /// Some ranks can finish a call long before others, so that back-to-back calls overlap.
  bool overlaps = false;
  bool pattern = false;
  bool two_ranks = false;
  /// Each rank of the first half runs a two-rank test with its counterpart in the second half.
  bool paired = false;
  /// The benchmark reports the time of a call divided by this.
  int time_divisor = 1;
  /// The benchmark reports this many times size / time as bandwidth; 0 for no such column.
  int bandwidth_factor = 0;
};

/// Without the non-blocking forms, which share the algorithms of the blocking ones.
[[nodiscard]] std::span<const CollectiveTraits> all_collectives();
[[nodiscard]] std::span<const CollectiveTraits> all_forms_of_collectives();
[[nodiscard]] const CollectiveTraits& traits(Collective collective);
/// MPI's, IMB's or OSU's name, in any case.
[[nodiscard]] std::optional<Collective> find_collective(std::string_view name);
/// The same, but throws InputError.
[[nodiscard]] Collective parse_collective(std::string_view name);
/// It also refuses a non-blocking one.
[[nodiscard]] Collective parse_blocking_collective(std::string_view name);

}  // namespace collsim
