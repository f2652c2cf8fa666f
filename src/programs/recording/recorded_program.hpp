#pragma once

#include <memory>
#include <vector>

#include "programs/program.hpp"

namespace collsim {

class Recording;
struct RecordedCall;
struct SampledStretch;

/// A recording as a program. Each message goes where it went when it was recorded, and each collective runs by the
/// library's algorithm.
class RecordedProgram final : public Program {
 public:
  /// Throws InputError unless the world has the recording's ranks.
  RecordedProgram(std::shared_ptr<const Recording> recording, std::shared_ptr<const Communicator> world,
                  std::shared_ptr<const Library> chooser);

  [[nodiscard]] std::unique_ptr<Program> copy() const override { return std::make_unique<RecordedProgram>(*this); }
  [[nodiscard]] Steps steps(const Machine* machine, int rank) const override;
  /// None, since the calls of a phase differ.
  [[nodiscard]] Steps steps_of(std::size_t /*phase*/, int /*rank*/) const override { return {}; }
  [[nodiscard]] Timing summarise(const Clocks& clocks) const override;
  [[nodiscard]] std::vector<Phase> phases() const override;
  [[nodiscard]] Work work() const override;
  [[nodiscard]] nlohmann::json to_json() const override;
  [[nodiscard]] Seconds longest_computation(const Machine& machine) const override;
  [[nodiscard]] bool gathers_calls() const override { return true; }
  [[nodiscard]] bool ranks_differ() const override { return true; }
  [[nodiscard]] double share_of(std::size_t phase, int rank) const override;
  void blame_deadlock(const std::vector<StuckRank>& stuck) const override;
  void move_to(std::shared_ptr<const Communicator> other_world) override;

 private:
  class RankPlayer;

  void make_groups();
  [[nodiscard]] const Communicator& communicator_of(const RecordedCall& call) const;
  [[nodiscard]] TimedCall timed_call(const Operation& operation, const Communicator& ranks) const;
  [[nodiscard]] TimedCall typical_call(std::size_t phase) const;
  [[nodiscard]] std::vector<SampledStretch> stretches_played() const;
  [[nodiscard]] Work whole_work() const;

  std::shared_ptr<const Recording> recording_;
  /// Null for a group that has no collective, and for one that is the world.
  std::vector<std::shared_ptr<const Communicator>> groups_;
  /// For each phase, on the ranks that have any.
  std::vector<int> calls_per_rank_;
};

}  // namespace collsim
