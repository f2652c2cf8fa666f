#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engines/hockney/hockney.hpp"

namespace collsim {

/// A measured time, which the model takes to be `alphas` α + `betas` β. For one message those are 1 and its size.
struct FitPoint {
  Bytes size;
  Seconds time;
  double alphas = 1;
  double betas = 0;

  [[nodiscard]] Seconds predicted(const HockneyLine& line) const {
    return alphas * line.alpha + Seconds(betas * line.beta.value());
  }
  /// Predicted over measured, less 1.
  [[nodiscard]] double error(const HockneyLine& line) const { return predicted(line) / time - 1; }
};

template <typename Value>
struct Interval {
  Value low;
  Value high;
};

struct LineFit {
  HockneyLine line;
  /// At 95%; absent with too few points.
  std::optional<Interval<Seconds>> alpha;
  std::optional<Interval<ByteTime>> beta;
};

/// Cauchy's loss of a relative error: its square while it is small against `scale`, and growing ever less beyond.
[[nodiscard]] double robust_loss(double error, double scale);

/// The α and β, neither negative, with the least such loss. Without a scale, one is taken from the residuals.
[[nodiscard]] HockneyLine fit_robustly(std::span<const FitPoint> points, std::optional<double> scale = std::nullopt);
/// Adds confidence intervals to such a line.
[[nodiscard]] LineFit with_intervals(std::span<const FitPoint> points, const HockneyLine& line);
/// Ordinary least squares on the times themselves, with nothing to stop α from being negative.
[[nodiscard]] HockneyLine fit_ordinarily(std::span<const FitPoint> points);

inline constexpr int max_segments = 5;

struct Segment {
  /// Its line applies from somewhere in the gap below its first measured size.
  LineFit fit;
  Bytes first_measured;
  Bytes last_measured;
};

/// Cuts points of ascending, distinct sizes into runs of at least three, each with a robust line. The cuts are the best
/// for their number, and their number is chosen by an information criterion.
[[nodiscard]] std::vector<Segment> fit_piecewise(std::span<const FitPoint> points);

}  // namespace collsim
