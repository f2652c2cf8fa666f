#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/sweep/plan.hpp"
#include "analysis/sweep/store.hpp"
#include "core/lists.hpp"

namespace collsim {

/// One variant's time over another's.
struct TimeRatio {
  double value = 1;
  /// Its 80% range over the draws, which the two have alike. Without draws, the value.
  double low = 1;
  double high = 1;
  bool has_range = false;
};

/// A line of the plan with its results.
struct SweepRow {
  const SweepLine* line = nullptr;
  /// Times are means over the seeds; the bottleneck is the commonest.
  RunRecord mean;
  /// Of t_max over the seeds.
  Seconds least;
  Seconds most;
  Seconds deviation;
  /// t_max and cost as multiples of the baseline's at the same point.
  std::optional<double> time_ratio;
  std::optional<double> cost_ratio;
  /// Of `time_ratio`, where there are draws.
  std::optional<double> time_ratio_low;
  std::optional<double> time_ratio_high;
  /// No variant at its point is both as cheap and as fast, and better in one of the two. Absent without prices.
  std::optional<bool> is_best_for_cost;
  /// The calibration measured only some variants at its point, so the ratio and the mark leave its corrections out.
  bool is_compared_uncorrected = false;

  /// What its times are divided by in a comparison.
  [[nodiscard]] double unshared_correction() const { return is_compared_uncorrected ? mean.correction : 1; }
  [[nodiscard]] Seconds compared_time() const { return mean.t_max / unshared_correction(); }
  [[nodiscard]] double cost() const { return line->inventory.cost.value_or(0); }
};

/// For two rows of one point.
[[nodiscard]] TimeRatio ratio_of(const SweepRow& row, const SweepRow& reference);

/// The runs of rows that share a point.
template <typename Row>
[[nodiscard]] std::vector<std::span<Row>> points_of(std::span<Row> rows) {
  return runs_of(rows, [](const Row& row) { return row.line->point; });
}

/// `records` has one for each of the plan's runs.
[[nodiscard]] std::vector<SweepRow> summarise_sweep(const SweepPlan& plan, const std::vector<RunRecord>& records);

/// Simulates one run and its draws, and finds its bottleneck. With `force`, also one that would take hours.
[[nodiscard]] RunRecord perform_run(const SweepPlan& plan, const SweepRun& run, bool force, const Monitor& monitor);

}  // namespace collsim
