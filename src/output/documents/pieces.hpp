#pragma once

#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "collsim/results.hpp"
#include "output/document.hpp"
#include "output/text_table.hpp"
#include "programs/schedule/schedule.hpp"

// The pieces of each command's document that its report, or another document, has too.
namespace collsim {

// run
/// Fallbacks, and what was done differently from what was asked.
[[nodiscard]] std::vector<std::string> study_notes(const Study& study);

/// Of a study of calls, in a sentence or two.
[[nodiscard]] std::string answer_of(const Study& study);

using RowGroup = std::vector<const StudyRow*>;

/// The rows of each collective and layout, and perhaps of each algorithm that was asked for, in order of appearance.
[[nodiscard]] std::vector<RowGroup> group_rows(const Study& study, bool by_algorithm);
[[nodiscard]] std::string group_title(const RowGroup& group);
[[nodiscard]] TextTable group_table(const RowGroup& group, const Study& study);

/// How many rows ran on each engine, and the largest difference between flow and smpi where both did.
[[nodiscard]] std::string describe_engines(const std::vector<const Prediction*>& predictions);
[[nodiscard]] std::optional<double> largest_engine_difference(const std::vector<const Prediction*>& predictions);

[[nodiscard]] std::string progress_note(const Platform& platform);
/// A sentence with a space before it, or nothing if SMPI can run the machine.
[[nodiscard]] std::string why_not_smpi(const Machine& machine);

// run --explain
/// It ends with the verdict.
void write_explanation(Prose& out, const Explanation& explanation);
[[nodiscard]] Json explanation_json(const Explanation& explanation);

[[nodiscard]] std::string explanation_title(const Explanation& explanation);
[[nodiscard]] std::string describe_choice(const Explanation& explanation);
[[nodiscard]] std::string describe_hockney(const Explanation& explanation);
/// Empty if there is no bound.
[[nodiscard]] std::string describe_bound(const Explanation& explanation);
[[nodiscard]] TextTable busiest_table(const Explanation& explanation);

// run, for programs that have phases, such as workloads
[[nodiscard]] std::string workload_legend(const Program& program);
[[nodiscard]] Document document_by_phase(const Study& study);

/// Whether it starts collectives, which a computation may hide.
[[nodiscard]] bool has_overlap(const Program& program);
[[nodiscard]] std::string workload_title(const Prediction& prediction);
[[nodiscard]] std::string workload_verdict(const StudyRow& run);
[[nodiscard]] TextTable phase_table(const StudyRow& run);

// run and sweep, for a training step
/// The model and its layout, in a line.
[[nodiscard]] std::string describe_training(const TrainingFigures& step);
[[nodiscard]] std::string training_verdict(const TrainingFigures& step, Seconds time, const std::string& time_in_words);
/// Further columns, each with its value. None for any other program.
[[nodiscard]] std::vector<std::pair<std::string, Cell>> training_cells(const TrainingFigures* step, Seconds time);

// validate

[[nodiscard]] std::string compared_title(const ComparedTable& table);
[[nodiscard]] TextTable compared_table(const ComparedTable& table);
[[nodiscard]] TextTable summary_table(const Validation& validation);
/// The findings for a reader, to whom several notes on one step of a curve are one.
[[nodiscard]] std::vector<Finding> joined_findings(const Validation& validation);
[[nodiscard]] std::string finding_title(const Finding& finding);
/// Which rows of which files it explains, and on which hosts.
[[nodiscard]] std::string describe_rows(const Finding& finding);
/// Whether the errors are uncalibrated, fitted or blind, in a sentence.
[[nodiscard]] std::string describe_kind_of_error(const Validation& validation);

// locate
[[nodiscard]] TextTable suspects_table(const Localisation& found);
[[nodiscard]] std::string describe_usual_pair(const Localisation& found);
/// Empty if there are none.
[[nodiscard]] std::string describe_unexplained(const Localisation& found);
[[nodiscard]] std::vector<std::string> describe_coverage(const Coverage& coverage);
[[nodiscard]] Json coverage_json(const Coverage& coverage);

// fit
[[nodiscard]] std::string answer_of(const Fit& fit);
[[nodiscard]] TextTable parameter_table(const Fit& fit);

// calibrate
/// In a sentence: how well the platform fits the measurements that it was made from.
[[nodiscard]] std::string describe_fit(const CalibratedPlatform& result);
/// The algorithms of each measured collective, a line for each.
[[nodiscard]] std::vector<std::string> describe_algorithms(const CalibratedPlatform& result);

void describe_next_measurement(Prose& out, const CalibratedPlatform& result);
/// Empty for a value that is assumed.
[[nodiscard]] std::string uncertainty_of(const Estimate& estimate);
void write_estimates(Prose& out, const CalibratedPlatform& result);
void write_calibration_details(Prose& out, const CalibratedPlatform& result);
[[nodiscard]] std::string describe_library(const CalibratedPlatform& result);

// sweep
[[nodiscard]] std::string point_title(const SweepPlan& plan, std::span<const SweepRow> rows);
[[nodiscard]] TextTable point_table(const SweepResult& result, std::span<const SweepRow> rows, bool is_in_full = true);
[[nodiscard]] std::string cost_title(const SweepPlan& plan);
[[nodiscard]] std::vector<std::string> sweep_legend(const SweepPlan& plan, const std::vector<SweepRow>& rows);
[[nodiscard]] std::string sweep_verdict(const SweepResult& result);

/// The text of docs/algorithms.md or docs/platform-keys.md. Throws InputError for a list of anything else.
void write_reference_page(std::ostream& out, const ListResult& result);

}  // namespace collsim
