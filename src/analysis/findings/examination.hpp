#pragma once

#include <functional>
#include <span>

#include "analysis/validate/validate.hpp"
#include "core/quantity.hpp"
#include "prediction/job_factory.hpp"

// What the tests of `rules.cpp` work with.
namespace collsim {

/// What a test has to say, apart from where. What it leaves out comes from the rule of its kind.
struct Symptom {
  std::string_view kind;
  std::optional<Severity> severity;
  std::string summary;
  std::string evidence;
  std::string advice;
  std::string command;
  std::vector<std::string> candidates;
  double factor = 1;
  /// It would be a finding on any known hardware, although its rule says otherwise.
  bool holds_anywhere = false;
};

/// Turns a sound platform into one that has a fault.
using Damage = std::function<void(Platform&)>;

/// A finding, before those of one cause are joined.
struct Case {
  Finding finding;
  /// Null for one about a run, and not about its times.
  const ComparedTable* table = nullptr;
  /// Cases of one kind that share this are one finding.
  std::string group;
  /// Set if the fault should show in other tables too.
  Damage damage;
};

/// What is known, and has been found so far.
struct Inquiry {
  const ValidateOptions& options;
  const JudgedHardware& hardware;
  JobFactory& factory;
  std::vector<Series> baseline;
  std::vector<Case> cases;

  /// Whether a finding of at least that severity covers the table.
  [[nodiscard]] bool has_finding(const ComparedTable& table, Severity least) const;
  /// About a run as a whole.
  void report(Symptom symptom, const MeasuredTable& run, std::string group);
};

[[nodiscard]] ExplainedRows explained_rows(const MeasuredTable& table, const RunsOfTable& runs, Bytes from, Bytes to);
[[nodiscard]] Finding finding_of(Symptom symptom, const MeasuredTable& table, const RunsOfTable& runs, Bytes from,
                                 Bytes to);

/// One table, as the tests see it.
class Examination {
 public:
  Examination(const ComparedTable& compared, Inquiry& inquiry) : compared_(compared), inquiry_(inquiry) {}

  [[nodiscard]] const ComparedTable& compared() const { return compared_; }
  [[nodiscard]] Inquiry& inquiry() const { return inquiry_; }
  [[nodiscard]] const SimulationOptions& simulation() const { return inquiry_.options.simulation; }
  void report(Symptom symptom, Bytes from, Bytes to, Damage damage = {}) const;
  void report(Symptom symptom, Bytes size) const { report(std::move(symptom), size, size); }
  void report_whole(Symptom symptom, Damage damage = {}) const {
    report(std::move(symptom), compared_.rows.front().bytes(), compared_.rows.back().bytes(), std::move(damage));
  }

  /// One case for each run of consecutive rows whose `excess` is above 1, described by the worst of them. `sizes` says
  /// which sizes the run has.
  enum class Needs : bool { Expectation, Time };
  using Describer = std::function<Symptom(const std::string& sizes, const ComparedRow& worst)>;
  void report_runs(const std::function<double(const ComparedRow&)>& excess, const Describer& describe,
                   Needs needs = Needs::Expectation) const;

 private:
  const ComparedTable& compared_;
  Inquiry& inquiry_;
};

inline std::string measured_text(const ComparedRow& row) { return format_time(row.time()); }
inline const Algorithm* algorithm_in(const ComparedRow& row) {
  return row.prediction.job.loop().decision().actual.algorithm;
}

/// The rows that have a time and some data, or the one row of a barrier.
[[nodiscard]] std::vector<const ComparedRow*> timed_rows(const ComparedTable& table);

/// The same, whether or not anything is expected of them.
[[nodiscard]] std::vector<const ComparedRow*> measured_rows(const ComparedTable& table);

/// The median of a value over a table's rows: all of them, and those of the smallest and the largest sizes.
struct TableMedians {
  double all = 0;
  double smallest = 0;
  double largest = 0;
};
/// The ends are 0 for a table that is too short to have any.
[[nodiscard]] TableMedians medians_of(const std::vector<const ComparedRow*>& rows,
                                      const std::function<double(const ComparedRow&)>& value);

}  // namespace collsim
