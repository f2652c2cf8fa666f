#include "measurements/measurements.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace collsim {
namespace {

/// How many messages the bandwidth counts in the time of one; 0 where that is not known.
int messages_counted(const MeasuredTable& table) {
  const std::optional<Collective> collective = table.collective();
  const int pairs = std::max(1, table.ranks.value_or(2) / 2);
  if (collective == Collective::OsuMultiBandwidth || collective == Collective::Uniband) return pairs;
  if (collective == Collective::Biband) return 2 * pairs;
  if (collective) return traits(*collective).bandwidth_factor;
  if (table.tool == Tool::Osu) return contains(lower_case(table.benchmark), "bi-directional") ? 2 : 1;
  return table.benchmark.empty() ? 1 : 0;
}

}  // namespace

bool reports_bandwidth(std::string_view benchmark) {
  const std::optional<Collective> collective = find_collective(benchmark);
  if (collective) return traits(*collective).time_divisor == osu_window;
  const std::string lower = lower_case(benchmark);
  return contains(lower, "bandwidth") || lower.ends_with("bw");
}

void derive_times(MeasuredTable& table) {
  const int messages = messages_counted(table);
  // OSU averages the times of several pairs, so the fastest and the slowest are unknown.
  const bool is_mean = table.collective() == Collective::OsuMultiBandwidth && messages > 1;
  for (Sample& row : table.rows) {
    if (!row.bandwidth || *row.bandwidth == Rate(0) || ((row.mean || row.max) && !row.time_is_derived)) continue;
    row.time_is_derived = true;
    row.mean = messages > 0 ? std::optional(row.bytes / *row.bandwidth * static_cast<double>(messages)) : std::nullopt;
    row.min = row.max = is_mean ? std::nullopt : row.mean;
  }
}

}  // namespace collsim
