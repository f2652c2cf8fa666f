#pragma once

#include <memory>

#include "programs/program.hpp"

namespace collsim {

/// Enough for a point-to-point pattern to settle. Only collectives whose calls overlap get more.
inline constexpr int most_pattern_calls = 64;

/// One collective, timed as a benchmark does it. With Method::Single, it is one call.
class BenchmarkLoop final : public Program {
 public:
  BenchmarkLoop() = default;
  /// Its algorithm is still to be chosen.
  BenchmarkLoop(std::shared_ptr<const Communicator> world, std::shared_ptr<const Library> chooser, Operation timed,
                Method loop)
      : Program(std::move(world), std::move(chooser)), operation(std::move(timed)), method(loop) {}

  [[nodiscard]] Shape shape() const { return operation.shape(world(), *library); }
  /// The same, limited to the sample.
  [[nodiscard]] Shape played_shape() const;
  [[nodiscard]] TimedCall call() const;
  [[nodiscard]] Decision decision() const { return decide(choice, shape()); }
  /// As nccl-tests counts them, for a call that takes that time.
  [[nodiscard]] Rate algorithm_bandwidth(Seconds time) const {
    return time > Seconds(0) ? shape().total() / time : Rate(0);
  }
  [[nodiscard]] Rate bus_bandwidth(Seconds time) const {
    return algorithm_bandwidth(time) * bus_factor(operation.collective, world().size());
  }
  /// False where back-to-back calls overlap, so that the load of one call bounds nothing.
  [[nodiscard]] bool calls_are_apart() const { return calls == 1 || !overlaps_calls(method, operation.collective); }

  [[nodiscard]] std::unique_ptr<Program> copy() const override { return std::make_unique<BenchmarkLoop>(*this); }
  [[nodiscard]] Steps steps(const Machine* machine, int rank) const override;
  [[nodiscard]] Steps steps_of(std::size_t phase, int rank) const override;
  [[nodiscard]] Timing summarise(const Clocks& clocks) const override;
  [[nodiscard]] std::vector<Phase> phases() const override;
  [[nodiscard]] Work work() const override;
  [[nodiscard]] nlohmann::json to_json() const override;
  Work plan_replay(int most_rounds_played) override;
  [[nodiscard]] std::optional<Sample> sample() const override;

  Operation operation;
  Choice choice;
  Method method = Method::Single;
  /// How many of the benchmark's calls are played.
  int calls = 1;
  /// How many nccl-tests makes. Those that are not played take as long as the later ones that are.
  int iterations = nccl_tests_iterations;
  /// Its `-g`. A thread launches the kernels of its GPUs one after the other.
  int gpus_per_thread = 1;
  /// Of a non-blocking collective: how long each rank computes between its start and its wait.
  Seconds computation;

 private:
  [[nodiscard]] Timing time_per_call(const Clocks& clocks) const;
  [[nodiscard]] Work with_loop(Work of_one_call) const;
};

/// How many of the benchmark's calls a simulation replays.
[[nodiscard]] int calls_to_replay(Method method, Collective collective, Bytes size, double messages_per_call);

}  // namespace collsim
