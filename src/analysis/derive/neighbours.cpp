#include "analysis/derive/derive.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"

namespace collsim {
namespace {

/// Of the messages and of their bytes.
constexpr double least_share_on_grid = 0.98;

struct Pattern {
  /// For each sender and receiver: the mean of their shares of all messages and of all bytes.
  std::map<std::pair<int, int>, double> shares;
  /// Those that have collectives, and neither one rank nor all.
  std::set<std::uint32_t> groups;
};

Pattern pattern_of(const Recording& recording) {
  const Archive& archive = recording.archive();
  double messages = 0;
  double bytes = 0;
  for (const RecordedPhase& phase : recording.phases()) {
    messages += phase.example.sends() ? static_cast<double>(phase.calls) : 0;
    bytes += phase.example.sends() ? phase.bytes : 0;
  }
  Pattern pattern;
  for (int rank = 0; rank < recording.ranks(); ++rank) {
    CallReader reader(archive.store, archive.calls_of_ranks[rank]);
    while (const RecordedCall* call = reader.next()) {
      if (call->sends() && call->peer != rank)
        pattern.shares[{rank, call->peer}] +=
            (1 / messages + (bytes > 0 ? call->size.real() / bytes : 1 / messages)) / 2;
      const std::ptrdiff_t ranks = call->is_collective() ? std::ssize(archive.members_of(call->channel)) : 1;
      if (ranks > 1 && ranks < recording.ranks()) pattern.groups.insert(archive.communicators[call->channel]);
    }
  }
  return pattern;
}

/// Those with fewer dimensions first.
std::vector<ProcessGrid> grids_for(int ranks) {
  std::vector<ProcessGrid> grids{{.extents = {ranks}}};
  for (std::size_t nth = 0; nth < grids.size() && std::ssize(grids[nth].extents) < ProcessGrid::most_dimensions;
       ++nth) {
    const int last = grids[nth].extents.back();
    for (int extent = 2; extent < last; ++extent) {
      if (last % extent != 0) continue;
      ProcessGrid finer = grids[nth];
      finer.extents.back() = extent;
      finer.extents.push_back(last / extent);
      grids.push_back(std::move(finer));
    }
  }
  return grids;
}

struct GridFit {
  double off_grid = 0;
  /// Of the messages, times the dimensions that each crosses beyond one.
  double diagonal = 0;
  bool wraps = false;
};

GridFit fit_of(ProcessGrid grid, const Pattern& pattern) {
  GridFit fit;
  grid.is_periodic = false;
  for (const auto& [pair, share] : pattern.shares) {
    const std::optional<ProcessGrid::Offset> offset = offset_between(grid, pair.first, pair.second);
    fit.off_grid += offset ? 0 : share;
    if (!offset) continue;
    fit.diagonal += share * static_cast<double>(std::ssize(*offset) - std::ranges::count(*offset, 0) - 1);
    fit.wraps = fit.wraps || !grid.neighbor(pair.first, *offset, 1);
  }
  return fit;
}

}  // namespace

void fail_as_irregular(const Recording& recording, std::string_view cause) {
  throw InputError("{}: the program is not regular enough for a workload: {}. 'collsim run' still replays it on its {}",
                   printable(recording.archive().anchor.string()), cause, counted(recording.ranks(), "rank"));
}

std::optional<ProcessGrid::Offset> offset_between(const ProcessGrid& grid, int from, int to) {
  ProcessGrid::Offset offset{};
  for (std::size_t dimension = 0; const int extent : grid.extents) {
    const int distance = to % extent - from % extent;
    if (std::abs(distance) > 1 && std::abs(distance) < extent - 1) return std::nullopt;
    offset[dimension++] = std::abs(distance) <= 1 ? distance : distance > 0 ? -1 : 1;
    from /= extent;
    to /= extent;
  }
  return offset;
}

std::optional<int> dimension_of(const ProcessGrid& grid, const std::vector<Rank>& members) {
  for (int dimension = 0, stride = 1; const int extent : grid.extents) {
    const auto line_of = [&](Rank rank) {
      return static_cast<int>(rank) - static_cast<int>(rank) / stride % extent * stride;
    };
    if (std::ssize(members) == extent && std::ranges::count(members, line_of(members.front()), line_of) == extent)
      return dimension;
    stride *= extent;
    ++dimension;
  }
  return std::nullopt;
}

ProcessGrid grid_of(const Recording& recording, std::vector<std::string>& assumptions) {
  const Pattern pattern = pattern_of(recording);
  std::optional<std::pair<ProcessGrid, GridFit>> best;
  double least_off_grid = 1;
  for (const ProcessGrid& grid : grids_for(recording.ranks())) {
    const GridFit fit = fit_of(grid, pattern);
    least_off_grid = std::min(least_off_grid, fit.off_grid);
    const auto is_line = [&](std::uint32_t group) {
      return dimension_of(grid, recording.archive().groups[group]).has_value();
    };
    if (fit.off_grid <= 1 - least_share_on_grid && std::ranges::all_of(pattern.groups, is_line) &&
        (!best || fit.diagonal < best->second.diagonal))
      best = {grid, fit};
  }
  if (!best) {
    fail_as_irregular(
        recording,
        least_off_grid > 1 - least_share_on_grid
            ? fmt::format("on the grid that fits best, {:.0f}% of its messages go to ranks that are no neighbours",
                          100 * least_off_grid)
            : "some of its communicators are not rows or columns of a grid");
  }
  auto& [grid, fit] = *best;
  if (fit.diagonal > 1 - least_share_on_grid &&
      std::ssize(pattern.shares) == std::int64_t{recording.ranks()} * (recording.ranks() - 1))
    fail_as_irregular(
        recording,
        "every rank sends to every other, so only a recording with more ranks can show whether those are neighbours");
  grid.is_periodic = fit.wraps || std::ranges::max(grid.extents) <= 2;
  if (!pattern.shares.empty() || !pattern.groups.empty())
    assumptions.push_back(
        grid.extents.size() == 1
            ? "The ranks formed one line."
            : fmt::format("The ranks formed a grid of {}. On other counts it is as near to a {} as they allow.",
                          fmt::join(grid.extents, " x "), grid.extents.size() == 2 ? "square" : "cube"));
  if (fit.off_grid > 0)
    assumptions.push_back(
        fmt::format("{:.2g}% of the messages go to no neighbour, and are left out.", 100 * fit.off_grid));
  return grid;
}

}  // namespace collsim
