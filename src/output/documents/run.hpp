#pragma once

#include "analysis/study.hpp"
#include "output/text_table.hpp"

namespace collsim {

/// Fallbacks, and what was done differently from what was asked.
[[nodiscard]] std::vector<std::string> study_notes(const Study& study);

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

}  // namespace collsim
