#pragma once

#include "analysis/explain/explain.hpp"
#include "output/sheet.hpp"
#include "output/text_table.hpp"
#include "programs/traffic.hpp"

namespace collsim {

/// The IMB whose refusals `--format imb` marks.
struct ImbSettings {
  /// Absent: 3.2 for method imb3, otherwise 2019.
  std::optional<double> version;
  Bytes memory_limit = GiB;
};

void write_study(std::ostream& out, const Study& study, Format format, const ImbSettings& imb = {},
                 const std::vector<Explanation>& explanations = {});
/// Fallbacks, and what was done differently from what was asked. The table and JSON include them.
[[nodiscard]] std::vector<std::string> study_notes(const Study& study);
void write_traffic(std::ostream& out, const std::vector<PairTraffic>& traffic);

using RowGroup = std::vector<const StudyRow*>;

/// The rows of each collective and layout, and perhaps of each algorithm that was asked for, in order of appearance.
[[nodiscard]] std::vector<RowGroup> group_rows(const Study& study, bool by_algorithm);
[[nodiscard]] std::string group_title(const RowGroup& group);
[[nodiscard]] TextTable group_table(const RowGroup& group, const Study& study);

/// How many rows ran on each engine, and the largest difference between flow and smpi where both did.
[[nodiscard]] std::string describe_engines(const std::vector<const PredictedTime*>& predictions);
[[nodiscard]] std::optional<double> largest_engine_difference(const std::vector<const PredictedTime*>& predictions);

}  // namespace collsim
