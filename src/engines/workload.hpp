#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engines/hockney/hockney.hpp"
#include "engines/job.hpp"
#include "engines/subgroup.hpp"
#include "engines/traffic.hpp"

namespace collsim {

/// A division of a job into groups of `size` ranks that are `stride` apart, as along one dimension of a grid.
struct Grid {
  int size = 1;
  int stride = 1;

  [[nodiscard]] int group_of(int rank) const { return rank / (size * stride) * stride + rank % stride; }
  [[nodiscard]] int position_of(int rank) const { return rank / stride % size; }
  auto operator<=>(const Grid&) const = default;
};

/// One entry of a workload: computation, or a collective that all groups of a grid run at once.
struct Phase {
  std::string name;
  /// How often it comes in the whole workload.
  int calls = 0;
  Seconds compute;
  std::optional<Operation> operation;
  Grid grid;
  /// Absent: the library's.
  std::optional<Choice> choice;
};

/// A sequence of phases on one job's ranks, with no barrier between them. docs/workloads.md gives the format.
class Workload {
 public:
  static constexpr int most_calls = 100'000;

  /// Throws InputError.
  Workload(Setting source, const Placement& placement, std::shared_ptr<const Library> library);

  [[nodiscard]] const Setting& source() const { return source_; }
  [[nodiscard]] const std::vector<Phase>& phases() const { return phases_; }
  /// Each call is one lap of the clock.
  [[nodiscard]] Steps steps(const Machine* machine, int rank) const;
  /// Each phase's sum of those laps.
  [[nodiscard]] std::vector<Seconds> times_of_phases(const std::vector<Seconds>& laps) const;
  /// The part of all laps that is not computation.
  [[nodiscard]] double communication_share(const std::vector<Seconds>& laps) const;

  /// What the group of rank 0 runs. Absent for computation.
  [[nodiscard]] std::optional<Decision> decision_of(const Phase& phase) const;
  /// The laps in Hockney's model, where groups do not meet.
  [[nodiscard]] std::vector<Seconds> laps_in(const HockneyModel& model) const;
  [[nodiscard]] Work work() const;

 private:
  void read_list(const Setting& list, const Placement& placement);
  [[nodiscard]] Phase read_collective(const Setting& entry, const Placement& placement);
  [[nodiscard]] Shape shape_of(const Operation& operation, Grid grid, int group = 0) const;
  [[nodiscard]] Choice choice_of(const Phase& phase, const Shape& shape) const;
  [[nodiscard]] Steps call_of(const Phase& phase, const Operation& operation, int rank) const;

  Setting source_;
  std::shared_ptr<const Library> library_;
  std::vector<Phase> phases_;
  /// Places in `phases_`, with repeats written out.
  std::vector<std::size_t> order_;
  std::map<Grid, std::vector<Subgroup>> groups_;
};

}  // namespace collsim
