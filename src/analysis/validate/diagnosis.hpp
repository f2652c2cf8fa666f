#pragma once

#include <functional>
#include <span>

#include "analysis/validate/validate.hpp"
#include "core/quantity.hpp"
#include "prediction/workbench.hpp"

// The checks behind the findings of `validate`. docs/diagnosis.md gives each rule.
namespace collsim {

/// What a check has to say, apart from where.
struct Symptom {
  std::string_view kind;
  Severity severity = Severity::Note;
  std::string summary;
  std::string evidence;
  std::string advice;
  std::string command;
  std::vector<std::string> candidates;
  double factor = 1;
};

/// Turns a sound platform into one that has a fault.
using Damage = std::function<void(Platform&)>;

/// A finding, before those of one cause are joined.
struct Case {
  Finding finding;
  /// Null for a table that was not simulated.
  const ComparedTable* table = nullptr;
  /// Set if the fault should show in other tables too.
  Damage damage;
};

[[nodiscard]] Finding finding_of(Symptom symptom, const MeasuredTable& table, const RunsOfTable& runs, Bytes from,
                                 Bytes to);

/// Collects the cases of one table.
class Examination {
 public:
  Examination(const ComparedTable& compared, std::vector<Case>& cases) : compared_(compared), cases_(cases) {}

  [[nodiscard]] const ComparedTable& compared() const { return compared_; }
  void report(Symptom symptom, Bytes from, Bytes to, Damage damage = {}) const {
    cases_.push_back(
        {finding_of(std::move(symptom), compared_.table, compared_.runs, from, to), &compared_, std::move(damage)});
  }
  void report(Symptom symptom, Bytes size) const { report(std::move(symptom), size, size); }
  void report_whole(Symptom symptom, Damage damage = {}) const {
    report(std::move(symptom), compared_.rows.front().bytes(), compared_.rows.back().bytes(), std::move(damage));
  }

  /// One case for each run of consecutive rows whose `excess` is above 1, described by the worst of them. `sizes` says
  /// which sizes the run has.
  using Describer = std::function<Symptom(const std::string& sizes, const ComparedRow& worst)>;
  void report_runs(const std::function<double(const ComparedRow&)>& excess, const Describer& describe) const;

 private:
  const ComparedTable& compared_;
  std::vector<Case>& cases_;
};

inline std::string measured_text(const ComparedRow& row) {
  return format_time(row.measured_time().value_or(Seconds(0)));
}
/// The rows that have a time and some data, or the one row of a barrier.
[[nodiscard]] std::vector<const ComparedRow*> timed_rows(const ComparedTable& table);

/// The median of a value over a table's rows: all of them, and those of the smallest and the largest sizes.
struct TableMedians {
  double all = 0;
  double smallest = 0;
  double largest = 0;
};
/// The ends are 0 for a table that is too short to have any.
[[nodiscard]] TableMedians medians_of(const std::vector<const ComparedRow*>& rows,
                                      const std::function<double(const ComparedRow&)>& value);

// These need no simulation.
/// One finding for a table in which the benchmark's check failed.
[[nodiscard]] std::optional<Finding> find_wrong_data(const Series& series);
/// One finding for all runs that had one rank where they should have had more.
[[nodiscard]] std::optional<Finding> find_single_ranks(const std::vector<MeasuredTable>& tables,
                                                       const std::vector<LoneRun>& lone_runs);

[[nodiscard]] Finding finding_of_death(const DiedRun& run);

/// All checks of a table of nccl-tests. True if it has a fault.
bool check_for_gpu_faults(const Examination& examination, const SimulationOptions& options);
/// Rows that IMB refused, and a table that just stops.
void explain_failures(const Examination& examination);
/// Rows against the platform's limits, and their repetitions.
void check_plausibility(const Examination& examination);
/// Faults that one table shows by itself, as a test between two ranks does. True if it has one.
bool check_for_plain_faults(const Examination& examination, const SimulationOptions& options);
/// Rows against their neighbours.
void check_shape_of_curve(const Examination& examination, Workbench& bench);
/// Rows against the best point-to-point algorithm.
void check_for_offload(const Examination& examination, const SimulationOptions& options);
/// The overlap of a non-blocking table against that of each kind of progress.
void check_overlap(const Examination& examination, const SimulationOptions& options);
/// Rows against earlier runs. False if the baseline has no such table.
bool check_against_baseline(const Examination& examination, const std::vector<Series>& baseline, bool has_known_cause);
/// Tables of one run of one machine against their ranges. It explains the slow ones by the faults in `cases`, or by
/// others. Those `with_plain_faults` have been explained.
void explain_slow_tables(const std::vector<const ComparedTable*>& tables,
                         const std::vector<const ComparedTable*>& with_plain_faults, std::vector<Case>& cases,
                         Workbench& bench, const SimulationOptions& options);
/// Runs of one table that disagree.
void compare_runs(const std::vector<ComparedTable>& tables, std::vector<Case>& cases);
/// Joins the cases of one cause, adds them to the findings, orders those, and gives the verdict.
void conclude(std::vector<Case> cases, Validation& validation);

}  // namespace collsim
