// Finds where a table of times changes from one line to the next.

#include <algorithm>
#include <cmath>

#include "analysis/fit/line_fit.hpp"
#include "core/lists.hpp"
#include "core/statistics.hpp"

namespace collsim {
namespace {

constexpr std::size_t least_points = 3;
/// The search is cubic in the points, so of a longer table it sees a sample; the cuts are then moved to their places.
constexpr std::size_t most_searched = 80;
/// No segment is added to explain errors below this, which is about the rounding of a benchmark's output.
constexpr double negligible_error = 0.003;
/// The Bayesian information criterion charges for each parameter, and a segment has α, β and its start.
constexpr double segment_penalty = 3;

using Cuts = std::vector<std::size_t>;

/// The scale of the robust loss, from how far points lie from the line through their two neighbours.
double loss_scale(std::span<const FitPoint> points) {
  std::vector<double> deviations{0};
  for (std::size_t nth = 1; nth + 1 < points.size(); ++nth) {
    const FitPoint& before = points[nth - 1];
    const FitPoint& after = points[nth + 1];
    const double share = (points[nth].size - before.size).real() / (after.size - before.size).real();
    deviations.push_back(std::abs((before.time + share * (after.time - before.time)) / points[nth].time - 1));
  }
  return std::clamp(4 * median(deviations), 0.03, 0.1);
}

double loss_of(std::span<const FitPoint> points, const HockneyLine& line, double scale) {
  return sum_of(points, [&](const FitPoint& point) { return robust_loss(point.error(line), scale); });
}

/// Where each segment starts, and then the end: by dynamic programming for each number of segments.
Cuts best_cuts(std::span<const FitPoint> points, double scale) {
  struct Division {
    double loss = std::numeric_limits<double>::infinity();
    Cuts cuts;
  };
  const std::size_t count = points.size();
  // best[k][end] divides the points before `end` into k segments.
  std::vector<std::vector<Division>> best(max_segments + 1, std::vector<Division>(count + 1));
  best[0][0] = {0, {0}};
  for (std::size_t end = std::min(count, least_points); end <= count; ++end) {
    for (std::size_t start = 0; start == 0 || start + least_points <= end; ++start) {
      const std::span<const FitPoint> run = points.subspan(start, end - start);
      const double loss = loss_of(run, fit_robustly(run, scale), scale);
      for (std::size_t segments = 1; segments <= max_segments; ++segments) {
        const Division& before = best[segments - 1][start];
        if (before.loss + loss >= best[segments][end].loss) continue;
        best[segments][end] = {before.loss + loss, before.cuts};
        best[segments][end].cuts.push_back(end);
      }
    }
  }
  const double n = static_cast<double>(count);
  const auto criterion = [&](const std::vector<Division>& row) {
    return n * std::log(row[count].loss / n + negligible_error * negligible_error) +
           segment_penalty * static_cast<double>(row[count].cuts.size()) * std::log(n);
  };
  return (*std::ranges::min_element(best, {}, criterion))[count].cuts;
}

/// Moves each cut to where the lines on its two sides explain the points best.
void adjust_cuts(std::span<const FitPoint> points, Cuts& cuts, double scale) {
  for (std::size_t nth = 1; nth + 1 < cuts.size(); ++nth) {
    const HockneyLine lower = fit_robustly(points.subspan(cuts[nth - 1], cuts[nth] - cuts[nth - 1]), scale);
    const HockneyLine upper = fit_robustly(points.subspan(cuts[nth], cuts[nth + 1] - cuts[nth]), scale);
    double change = 0;
    double least = 0;
    cuts[nth] = cuts[nth - 1] + least_points;
    for (std::size_t moved = cuts[nth]; moved + least_points < cuts[nth + 1]; ++moved) {
      change += robust_loss(points[moved].error(lower), scale) - robust_loss(points[moved].error(upper), scale);
      if (change < least) cuts[nth] = moved + 1;
      least = std::min(least, change);
    }
  }
}

/// Where the upper line takes over in the gap between two points: where the lines cross, or else midway on a log scale.
Bytes boundary(const FitPoint& below, const FitPoint& above, const HockneyLine& lower, const HockneyLine& upper) {
  const double at_below = (below.predicted(upper) - below.predicted(lower)).value();
  const double at_above = (above.predicted(upper) - above.predicted(lower)).value();
  const double size = at_below * at_above < 0
                          ? std::lerp(below.size.real(), above.size.real(), at_below / (at_below - at_above))
                          : std::sqrt(below.size.real() * above.size.real());
  return std::clamp(Bytes(std::llround(size)), below.size + Bytes(1), above.size);
}

}  // namespace

std::vector<Segment> fit_piecewise(std::span<const FitPoint> points) {
  const double scale = loss_scale(points);
  const std::size_t searched = std::min(points.size(), most_searched);
  std::vector<FitPoint> sample;
  sample.reserve(searched);
  for (std::size_t nth = 0; nth < searched; ++nth) sample.push_back(points[nth * points.size() / searched]);
  Cuts cuts = best_cuts(sample, scale);
  for (std::size_t& cut : cuts) cut = cut * points.size() / searched;
  if (searched < points.size()) adjust_cuts(points, cuts, scale);

  std::vector<Segment> segments;
  for (std::size_t nth = 0; nth + 1 < cuts.size(); ++nth) {
    const std::span<const FitPoint> run = points.subspan(cuts[nth], cuts[nth + 1] - cuts[nth]);
    HockneyLine line = fit_robustly(run, scale);
    line.from = nth == 0 ? no_bytes : boundary(points[cuts[nth] - 1], run.front(), segments.back().fit.line, line);
    segments.push_back({with_intervals(run, line), run.front().size, run.back().size});
  }
  return segments;
}

}  // namespace collsim
