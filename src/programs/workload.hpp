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

/// One entry of a workload: computation, a collective that all groups of a grid run at once, or a wait for such.
struct WorkloadEntry {
  std::string name;
  /// How often it comes in the whole workload.
  int calls = 0;
  Seconds compute;
  /// The share by which a rank's computation may be longer or shorter.
  double spread = 0;
  std::optional<Operation> operation;
  Grid grid;
  /// Absent: the library's.
  std::optional<Choice> choice;
  /// Of a collective that runs beside the steps after it.
  RequestId starts = RequestId::None;
  std::vector<RequestId> waits_for;
  /// Of one call on a node.
  Bytes working_set;
  /// Where it was stated.
  std::string place;

  [[nodiscard]] bool is_communication() const { return operation || !waits_for.empty(); }
};

/// A sequence of steps on one job's ranks, with no barrier between them. docs/scenarios.md gives the format.
class Workload final : public Program {
 public:
  static constexpr int most_calls = 100'000;

  /// Throws InputError.
  Workload(Setting source, std::shared_ptr<const Communicator> world, std::shared_ptr<const Library> chooser);

  /// Each is one of its phases.
  [[nodiscard]] const std::vector<WorkloadEntry>& entries() const { return entries_; }
  /// The part of its time that is not computation.
  [[nodiscard]] Seconds communication_time(const Timing& timing) const;
  [[nodiscard]] double communication_share(const Timing& timing) const;
  [[nodiscard]] bool has_nonblocking_calls() const { return !request_names_.empty(); }
  /// Of one call of an entry that has an operation.
  [[nodiscard]] Steps steps_of(const WorkloadEntry& entry, int rank) const;
  /// Whether the seed matters to a workload with these steps.
  [[nodiscard]] static bool is_random(const Setting& steps);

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
  [[nodiscard]] Seconds longest_computation(const Machine& machine) const override;
  void limit_replay(int most_rounds, int most_turns);
  void move_to(std::shared_ptr<const Communicator> other_world) override;

  /// Ends each non-blocking call where it starts, so that nothing overlaps.
  bool waits_at_once = false;

 private:
  using Groups = std::vector<std::shared_ptr<const Communicator>>;

  /// One call of an entry.
  struct Turn {
    std::size_t entry = 0;
    /// The latest turn, from 0, that any `repeat` around it is in.
    int number = 0;
    /// The working sets of the calls that were started before it, and not yet waited for.
    Bytes in_flight;
  };

  [[nodiscard]] std::vector<int> calls_played() const;
  void read_list(const Setting& list);
  [[nodiscard]] WorkloadEntry read_collective(const Setting& entry);
  [[nodiscard]] WorkloadEntry read_wait(const Setting& entry) const;
  [[nodiscard]] RequestId add_request(const Setting& name);
  void require_matching_waits() const;
  void add_groups(Grid grid);
  void count_buffers();
  [[nodiscard]] const Communicator& communicator_of(const WorkloadEntry& entry, int group) const;
  [[nodiscard]] TimedCall call_of(const WorkloadEntry& entry, int group = 0) const;
  [[nodiscard]] Seconds overhead_of(const WorkloadEntry& entry, const Machine* machine, int rank) const;
  [[nodiscard]] Seconds compute_time_of(std::size_t entry, const Machine& machine, int rank) const;
  [[nodiscard]] Steps steps_beside_calls(std::size_t turn, const Machine* machine, int rank) const;

  Setting source_;
  std::vector<WorkloadEntry> entries_;
  /// With repeats written out.
  std::vector<Turn> order_;
  /// Of the requests from 1 on.
  std::vector<std::string> request_names_;
  int most_rounds_ = all_rounds;
  int most_turns_ = most_calls;
  /// A grid of one group has none here, and runs on the world.
  std::map<Grid, Groups> groups_;
};

using WorkloadJob = Job<Workload>;

}  // namespace collsim
