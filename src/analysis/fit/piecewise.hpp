#pragma once

#include <vector>

#include "analysis/fit/line_fit.hpp"

namespace collsim {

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
