#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>
#include "programs/job.hpp"
#include "programs/workload/workload_file.hpp"

namespace collsim {

/// A sequence of steps on one job's ranks, with no barrier between them. Each entry of its script is one phase.
class Workload final : public Program {
 public:
  /// Throws InputError.
  Workload(Setting source, std::shared_ptr<const Communicator> world, std::shared_ptr<const Library> chooser);

  [[nodiscard]] std::unique_ptr<Program> copy() const override { return std::make_unique<Workload>(*this); }
  /// Each call is one lap of every rank's clock.
  [[nodiscard]] Steps steps(const Machine* machine, int rank) const override;
  [[nodiscard]] Steps steps_of(std::size_t phase, int rank) const override;
  [[nodiscard]] Timing summarise(const Clocks& clocks) const override;
  [[nodiscard]] std::vector<Phase> phases() const override;
  [[nodiscard]] Work work() const override;
  [[nodiscard]] nlohmann::json to_json() const override;
  /// A sample also has only the first turns of each `repeat`.
  Work plan_replay(int most_rounds_played) override;
  [[nodiscard]] std::optional<Sample> sample() const override;
  [[nodiscard]] Seconds longest_computation(const Machine& machine) const override;
  [[nodiscard]] bool ranks_differ() const override;
  [[nodiscard]] double share_of(std::size_t phase, int rank) const override;
  void blame_deadlock(const std::vector<StuckRank>& stuck) const override;
  void move_to(std::shared_ptr<const Communicator> other_world) override;

 private:
  using Groups = std::vector<std::shared_ptr<const Communicator>>;
  /// For each request of a rank: the entry that has started it, if any.
  using Started = std::vector<const WorkloadEntry*>;

  void divide_ranks();
  void count_buffers();
  [[nodiscard]] std::vector<int> calls_played() const;
  [[nodiscard]] bool has_transfers() const;
  [[nodiscard]] const Communicator& communicator_of(const WorkloadEntry& entry, int group) const;
  [[nodiscard]] TimedCall call_of(std::size_t phase, int group = 0) const;
  [[nodiscard]] TimedCall played_call_of(std::size_t phase, int group = 0) const;
  [[nodiscard]] Seconds overhead_of(std::size_t phase, const Machine* machine, int rank) const;
  [[nodiscard]] Seconds compute_time_of(std::size_t phase, const Machine& machine, int rank) const;
  [[nodiscard]] Steps transfer_of(std::size_t phase, int rank, RequestId request, bool expects_data) const;
  [[nodiscard]] Steps start_of(std::size_t turn, const Machine* machine, int rank) const;
  [[nodiscard]] Steps steps_beside_calls(std::size_t turn, const Machine* machine, int rank, Started* started) const;

  std::shared_ptr<const Setting> source_;
  std::shared_ptr<const WorkloadScript> script_;
  /// For each entry; absent where the library chooses.
  std::vector<std::optional<Choice>> choices_;
  /// By an entry's ranks and grid. One group of all ranks is not here, and runs on the world.
  std::map<std::pair<const std::vector<int>*, Grid>, Groups> groups_;
  /// For each turn: the working sets on a node of its own call, and of those that are in flight as it starts.
  std::vector<std::pair<Bytes, Bytes>> buffers_;
};

}  // namespace collsim
