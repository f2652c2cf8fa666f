#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/explain/critical_path.hpp"
#include "analysis/study.hpp"
#include "platform/levers.hpp"

namespace collsim {

struct BusyResource {
  std::string name;
  /// "node memory", "adapters", or the links between switches.
  std::string kind;
  /// The share of the call's time that it needs for its bytes.
  double load = 0;
  /// How many more of its kind are as busy, to within 1%.
  int equals = 0;
};

struct Sensitivity {
  const Lever* lever = nullptr;
  /// Of t_max, as a share, with a tenth more of the lever.
  double change = 0;
};

/// Why one row takes as long as it does.
struct Explanation {
  const StudyRow* row = nullptr;
  /// Who chose the algorithm, and by which rule.
  std::string reason;
  HockneyModel hockney;
  Cost cost;
  Rank slowest{};
  /// They sum to the row's t_max.
  PathParts parts;
  /// For each link, the share of the call's time that it needs for its bytes.
  std::vector<double> loads;
  /// The busiest of each kind, the busiest first.
  std::vector<BusyResource> busiest;
  /// No routing or sharing makes this algorithm faster. Absent where calls overlap.
  std::optional<Seconds> bound;
  std::string bound_cause;
  std::vector<Sensitivity> sensitivities;
  std::string bottleneck;
  std::string verdict;
};

/// What explaining the row takes on one core.
[[nodiscard]] Seconds effort_to_explain(const StudyRow& row);
/// Simulates each row about ten times more, on flow. Throws InputError if that would take hours.
[[nodiscard]] std::vector<Explanation> explain(const std::vector<const StudyRow*>& rows,
                                               const SimulationOptions& options);

}  // namespace collsim
