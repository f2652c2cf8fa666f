#pragma once

#include "analysis/study.hpp"
#include "engines/traffic.hpp"
#include "output/sheet.hpp"

namespace collsim {

/// The IMB whose refusals `--format imb` marks.
struct ImbSettings {
  /// Absent: 3.2 for method imb3, otherwise 2019.
  std::optional<double> version;
  Bytes memory_limit = GiB;
};

void write_study(std::ostream& out, const Study& study, Format format, const ImbSettings& imb = {});
/// Fallbacks, and what was done differently from what was asked. The table and JSON include them.
[[nodiscard]] std::vector<std::string> study_notes(const Study& study);
void write_traffic(std::ostream& out, const std::vector<PairTraffic>& traffic);

/// How many rows ran on each engine, and the largest difference between flow and smpi where both did.
[[nodiscard]] std::string describe_engines(const std::vector<const Outcome*>& outcomes);
[[nodiscard]] std::optional<double> largest_engine_difference(const std::vector<const Outcome*>& outcomes);

}  // namespace collsim
