#pragma once

#include <vector>

#include "measurements/measurements.hpp"

namespace collsim {

/// One size of a benchmark, over all runs that have it.
struct Point {
  /// Each time is the median over the runs. It counts as failed only if no run has a time.
  Sample sample;
  /// `Sample::time` in each run.
  std::vector<Seconds> times;

  /// The standard deviation of those, as a share of their mean; absent for one run.
  [[nodiscard]] std::optional<double> spread() const;
};

/// All runs of one benchmark at one rank count.
struct Series {
  /// The description of the first run, without its rows.
  MeasuredTable table;
  int runs = 0;
  /// Ascending in size.
  std::vector<Point> points;
};

/// Tables that were run in the same way become one series. The groups of `-multi 1` count as runs.
[[nodiscard]] std::vector<Series> combine_runs(const std::vector<MeasuredTable>& tables);

/// What the file itself says, or its banner and command line imply.
[[nodiscard]] std::optional<Method> recorded_method(const MeasuredTable& table);
[[nodiscard]] std::optional<std::string> recorded_library(const MeasuredTable& table);
/// Whether a Reduce_scatter's sizes are its whole vector; the method decides where the file does not.
[[nodiscard]] bool sizes_are_vectors(const MeasuredTable& table, Method method);

}  // namespace collsim
