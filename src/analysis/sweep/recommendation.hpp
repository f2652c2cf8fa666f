#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/sweep/sweep.hpp"

namespace collsim {

/// Which variant to choose, by how much it wins and at what cost.
struct Conclusion {
  /// Absent where the variants cannot be told apart, and have no prices that would decide.
  std::optional<std::size_t> variant;
  std::string label;
  /// The choice, and what it gains and loses.
  std::string sentence;
  /// What could overturn it. Empty if nothing that was simulated does.
  std::string doubt;

  [[nodiscard]] std::string in_full() const { return doubt.empty() ? sentence : sentence + " " + doubt; }
};

struct Recommendation {
  /// One for each point. That of a point with one variant is empty.
  std::vector<Conclusion> of_points;
  /// The point at which the variants differ most.
  std::size_t telling_point = 0;
  /// That point's or, of a search, what holds at all points.
  Conclusion overall;
};

[[nodiscard]] Recommendation recommend(const SweepPlan& plan, const std::vector<SweepRow>& rows);
/// In the currency of the sweep.
[[nodiscard]] std::string format_cost(const SweepPlan& plan, double cost);
/// A variant in a few words, from its value on each axis.
[[nodiscard]] std::string label_of(const SweepPlan& plan, const SweepRow& row);

}  // namespace collsim
