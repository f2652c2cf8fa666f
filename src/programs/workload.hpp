#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "programs/job.hpp"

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
struct WorkloadEntry {
  std::string name;
  /// How often it comes in the whole workload.
  int calls = 0;
  Seconds compute;
  std::optional<Operation> operation;
  Grid grid;
  /// Absent: the library's.
  std::optional<Choice> choice;
};

/// A sequence of steps on one job's ranks, with no barrier between them. docs/workloads.md gives the format.
class Workload final : public Program {
 public:
  static constexpr int most_calls = 100'000;

  /// Throws InputError.
  Workload(Setting source, std::shared_ptr<const Communicator> world, std::shared_ptr<const Library> chooser);

  /// Each is one of its phases.
  [[nodiscard]] const std::vector<WorkloadEntry>& entries() const { return entries_; }
  /// The part of its time that is not computation.
  [[nodiscard]] double communication_share(const Timing& timing) const;

  [[nodiscard]] std::unique_ptr<Program> copy() const override { return std::make_unique<Workload>(*this); }
  /// Each call is one lap of the clock.
  [[nodiscard]] Steps steps(const Machine* machine, int rank) const override;
  [[nodiscard]] Timing summarise(const Clocks& clocks) const override;
  [[nodiscard]] std::vector<Phase> phases() const override;
  [[nodiscard]] Work work() const override;
  [[nodiscard]] nlohmann::json to_json() const override;
  /// A sample also has only the first turns of each `repeat`.
  Work plan_replay(int most_rounds) override;
  [[nodiscard]] std::optional<Sample> sample() const override;
  void limit_replay(int most_rounds, int most_turns);
  void move_to(std::shared_ptr<const Communicator> other_world) override;

 private:
  using Groups = std::vector<std::shared_ptr<const Communicator>>;

  /// One call of an entry.
  struct Turn {
    std::size_t entry = 0;
    /// The latest turn, from 0, that any `repeat` around it is in.
    int number = 0;
  };

  [[nodiscard]] std::vector<int> calls_played() const;
  void read_list(const Setting& list);
  [[nodiscard]] WorkloadEntry read_collective(const Setting& entry);
  void add_groups(Grid grid);
  [[nodiscard]] TimedCall call_of(const WorkloadEntry& entry, const Operation& operation, int group = 0) const;
  [[nodiscard]] Seconds overhead_of(const WorkloadEntry& entry, const Operation& operation, const Machine* machine,
                                    int rank) const;
  [[nodiscard]] Steps steps_of(const WorkloadEntry& entry, const Operation& operation, int rank) const;

  Setting source_;
  std::vector<WorkloadEntry> entries_;
  /// With repeats written out.
  std::vector<Turn> order_;
  int most_rounds_ = all_rounds;
  int most_turns_ = most_calls;
  /// A grid of one group has none here, and runs on the world.
  std::map<Grid, Groups> groups_;
};

using WorkloadJob = Job<Workload>;

}  // namespace collsim
