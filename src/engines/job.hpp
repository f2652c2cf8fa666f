#pragma once

#include <memory>
#include <vector>

#include "collectives/library.hpp"
#include "engines/method.hpp"
#include "platform/machine.hpp"

namespace collsim {

class Workload;

/// A call as a user or a benchmark states it.
struct Operation {
  Collective collective{};
  /// As the benchmark counts it.
  Bytes bytes;
  int root = 0;
  /// For a reduce_scatter: `bytes` is the whole vector, as in OSU and in IMB before 2019, not each rank's share.
  bool bytes_are_vector = false;
  /// Block sizes that differ; `bytes` is then their mean.
  std::shared_ptr<const Counts> counts;
  /// Left at 0, it is what the benchmarks use: 4-byte floats in reductions whose size allows it, otherwise bytes.
  Bytes element;

  /// The result refers to this operation's counts and to both arguments. Throws InputError past the limit of size.
  [[nodiscard]] Shape shape(const Placement& placement, const Library& library) const;
};

/// Whether the method's back-to-back calls of that collective overlap.
[[nodiscard]] bool overlaps_calls(Method method, Collective collective);

/// One row to simulate.
struct Job {
  std::shared_ptr<const Machine> machine;
  std::shared_ptr<const Library> library;
  Operation operation;
  Choice choice;
  Method method = Method::Single;
  int calls = 1;
  /// With fewer, engines play only a sample of each long regular schedule; see approximation.hpp.
  int most_rounds = all_rounds;
  /// If there is one, it is played once in place of the operation.
  std::shared_ptr<const Workload> workload;

  [[nodiscard]] Shape shape() const { return operation.shape(machine->placement(), *library); }
  /// The same, limited to the sample.
  [[nodiscard]] Shape played_shape() const;
  /// The machine as this call finds it, with the share of its buffers that fits in the nodes' caches.
  [[nodiscard]] std::shared_ptr<const Machine> loaded_machine() const;
  /// The machine of the same ranks on another platform.
  [[nodiscard]] std::shared_ptr<const Machine> machine_on(Platform platform) const;
  /// False where back-to-back calls overlap, so that the load of one call bounds nothing.
  [[nodiscard]] bool calls_are_apart() const;
  /// What an engine plays on one rank.
  [[nodiscard]] Steps program(int rank) const;
};

/// The time of one call as the benchmark would report it: least, most and mean over the ranks.
struct Timing {
  Seconds min;
  Seconds max;
  Seconds mean;
  /// In one call, from all ranks.
  std::int64_t messages = 0;
  /// The time of each call, or step of a workload, as a mean over the ranks.
  std::vector<Seconds> laps;
};

/// What the clocks of all ranks showed.
struct Clocks {
  /// For each rank, how long its clock ran.
  std::vector<Seconds> totals;
  /// For each time that the clocks ran, the sum over the ranks.
  std::vector<Seconds> laps;
  /// Sent while the sender's clock ran.
  std::int64_t messages = 0;

  void add_to_lap(std::size_t lap, Seconds time) {
    if (lap == laps.size()) laps.emplace_back();
    laps[lap] += time;
  }
};

[[nodiscard]] Timing summarise(const Clocks& clocks, Collective collective, int calls);

/// A rank's steps with the platform's noise and its rule for sending. `draw` tells apart several uses on one rank.
[[nodiscard]] Steps on_platform(Steps steps, const Platform& platform, std::uint64_t draw);

}  // namespace collsim
