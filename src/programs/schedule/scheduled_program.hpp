#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "programs/program.hpp"
#include "programs/schedule/schedule.hpp"

namespace collsim {

/// A schedule as a program. The calls of a division run in order on a stream of their own, by the library's algorithms.
class ScheduledProgram final : public Program {
 public:
  /// What plays the calls of a role.
  struct CallPlayer {
    /// The step that starts the call with that request.
    std::function<Steps(int call, RequestId request)> start;
    /// For each call, if it is known: the time of one that holds up no other role, and waits behind no other call.
    std::span<const std::optional<Seconds>> plain_times;
  };

  /// Throws InputError unless the world has the schedule's ranks, and those are GPUs.
  ScheduledProgram(std::shared_ptr<const Schedule> schedule, std::shared_ptr<const Communicator> world,
                   std::shared_ptr<const Library> chooser);

  [[nodiscard]] std::unique_ptr<Program> copy() const override { return std::make_unique<ScheduledProgram>(*this); }
  [[nodiscard]] Steps steps(const Machine* machine, int rank) const override;
  /// None, since the calls of a phase differ.
  [[nodiscard]] Steps steps_of(std::size_t /*phase*/, int /*rank*/) const override { return {}; }
  [[nodiscard]] Timing summarise(const Clocks& clocks) const override;
  [[nodiscard]] std::vector<Phase> phases() const override;
  [[nodiscard]] Work work() const override;
  [[nodiscard]] nlohmann::json to_json() const override;
  [[nodiscard]] bool gathers_calls() const override { return true; }
  [[nodiscard]] bool ranks_differ() const override { return true; }
  void blame_deadlock(const std::vector<StuckRank>& stuck) const override;
  void move_to(std::shared_ptr<const Communicator> other_world) override;

  [[nodiscard]] const Schedule& schedule() const { return *schedule_; }
  /// Its computation takes `slowdown` times as long.
  [[nodiscard]] Steps steps_of_role(int role, double slowdown, CallPlayer player) const;
  /// Of one rank of one of the call's groups.
  [[nodiscard]] Steps steps_of_call(int call, int group, int position) const;
  /// In one call by one group.
  [[nodiscard]] double messages_of(int call) const;
  /// Gives the calls' times on that machine. Only the first of this program's copies to ask has to `find` them.
  [[nodiscard]] std::vector<Seconds> times_on(const std::shared_ptr<const Machine>& machine,
                                              const std::function<std::vector<Seconds>()>& find) const;

 private:
  struct Shared;

  /// Its group in the division, and its position in that.
  [[nodiscard]] std::pair<int, int> seat_of(int division, int rank) const;
  [[nodiscard]] TimedCall timed_call(int call, int group) const;
  void count_calls();

  std::shared_ptr<const Schedule> schedule_;
  /// For each call: how often all ranks together take part in it, and whether any goes on meanwhile.
  std::vector<double> counts_;
  std::vector<bool> is_started_;
  Seconds longest_computation_;
  /// What is worked out when it is first needed.
  std::shared_ptr<Shared> shared_;
};

/// Null unless it is a ScheduledProgram.
[[nodiscard]] const Schedule* schedule_of(const Program& program);
/// Null unless it is a training step.
[[nodiscard]] const TrainingFigures* training_of(const Program& program);

}  // namespace collsim
