#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/fit/line_fit.hpp"
#include "core/installation.hpp"
#include "engines/hockney/hockney.hpp"
#include "measurements/measurements.hpp"

namespace collsim {

struct FitOptions {
  /// For a collective's table: whose rules give the closed form, unless an algorithm is named.
  std::optional<std::string> library;
  std::optional<std::string> algorithm;
  std::vector<Bytes> predict_at;
  Installation installation;
};

struct Residual {
  FitPoint point;
  Seconds plain;
  Seconds piecewise;
  Seconds ordinary;
};

struct FittedTime {
  Bytes size;
  Seconds time;
  Seconds plain;
  bool extrapolated = false;
};

struct Fit {
  std::string title;
  std::string benchmark;
  std::optional<int> ranks;
  LineFit plain;
  HockneyLine ordinary;
  /// By the table's sizes.
  std::vector<Segment> segments;
  /// The same lines by the size of one message, for predicting other collectives.
  std::vector<HockneyLine> message_lines;
  std::vector<Residual> residuals;
  std::vector<FittedTime> predictions;
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;

  /// The median, or with `share` = 1 the largest, relative error of one of the three fits.
  [[nodiscard]] double error(Seconds Residual::* which, double share = 0.5) const;
  /// The size at which a message reaches half the asymptotic bandwidth: α / β.
  [[nodiscard]] std::optional<double> half_bandwidth_bytes() const;
};

/// Fits the one benchmark in the tables or, among several, the one latency test. Repeated runs count by their median.
/// Throws InputError if it is not clear which, or if there are fewer than two sizes.
[[nodiscard]] Fit fit_hockney(const std::vector<MeasuredTable>& tables, const FitOptions& options);

/// A saved fit, as YAML. docs/calibration.md gives the format.
[[nodiscard]] std::string fit_to_yaml(const std::vector<HockneyLine>& lines, const std::string& description);
/// Throws InputError.
[[nodiscard]] std::vector<HockneyLine> load_fit(const std::filesystem::path& file);

}  // namespace collsim
