#pragma once

#include <functional>

#include "analysis/validate/validate.hpp"
#include "core/quantity.hpp"
#include "prediction/workbench.hpp"

// The checks behind the findings of `validate`. docs/diagnosis.md gives each rule.
namespace collsim {

/// Collects the findings about one table.
class Examination {
 public:
  Examination(const ComparedTable& compared, std::vector<Finding>& findings)
      : compared_(compared), findings_(findings) {}

  [[nodiscard]] const ComparedTable& compared() const { return compared_; }
  void report(std::string_view kind, Bytes bytes, std::string message) const {
    findings_.push_back(
        {std::string(kind), compared_.table.benchmark, compared_.setup.layout.ranks, bytes, std::move(message)});
  }

  /// One finding for each run of consecutive rows whose `severity` is above 1. It is filed at the first of them, and
  /// described by the worst; `sizes` says which sizes the run has.
  using Describer = std::function<std::string(const std::string& sizes, const ComparedRow& worst)>;
  void report_runs(std::string_view kind, const std::function<double(const ComparedRow&)>& severity,
                   const Describer& describe) const;

 private:
  const ComparedTable& compared_;
  std::vector<Finding>& findings_;
};

inline std::string measured_text(const ComparedRow& row) {
  return format_time(row.measured_time().value_or(Seconds(0)));
}

/// One finding for a table in which the benchmark's check failed. It needs no simulation.
[[nodiscard]] std::optional<Finding> find_wrong_data(const Series& series);
/// Rows that IMB refused, and a table that just stops.
void explain_failures(const Examination& examination);
/// Rows against the platform's limits and against the simulation.
void check_plausibility(const Examination& examination);
/// Rows against their neighbours.
void check_shape_of_curve(const Examination& examination, Workbench& bench);
/// Rows against the best point-to-point algorithm.
void check_for_offload(const Examination& examination, const SimulationOptions& options);
/// Rows against earlier runs. False if the baseline has no such table.
bool check_against_baseline(const Examination& examination, const std::vector<Series>& baseline);

}  // namespace collsim
