#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectives/step.hpp"
#include "programs/operation.hpp"

namespace collsim {

/// One thing that a GPU does.
struct Action {
  /// `Call` starts a call and waits for it. `Wait` is for all calls that were started with its request.
  enum class Kind : std::uint8_t { Compute, Call, Start, Wait };

  Kind kind = Kind::Compute;
  std::uint16_t phase = 0;
  RequestId request = RequestId::None;
  int call = 0;
  Seconds duration;
};

/// Groups of ranks that make the same calls, each on a communicator of its own.
using Division = std::vector<std::vector<Rank>>;

struct ScheduledCall {
  Collective collective{};
  /// As nccl-tests counts it. With none, the ranks only wait for each other.
  Bytes size;
  int division = 0;
  std::uint16_t phase = 0;
  /// Each group is a sender and its receiver, and `collective` is a Sendrecv.
  bool is_transfer = false;

  auto operator<=>(const ScheduledCall&) const = default;
};

/// What a training step achieves, and needs.
struct TrainingFigures {
  int tensor = 1;
  int context = 1;
  int pipeline = 1;
  int data = 1;
  int expert = 1;
  int micro_batch = 1;
  /// Of each replica.
  int micro_batches = 1;
  double parameters = 0;
  double tokens = 0;
  /// The step's time if all GPUs did the model's own operations at their peak. Recomputation does not count.
  Seconds time_at_peak;
  /// Of the fullest GPU, and what that has.
  Bytes memory;
  Bytes capacity;

  [[nodiscard]] bool fits() const { return memory <= capacity; }
  /// With a tenth left for buffers and fragmentation, which `memory` does not count.
  [[nodiscard]] bool fits_easily() const { return memory.real() <= 0.9 * capacity.real(); }
};

/// A program on GPUs, whose ranks have a few roles. All ranks of a role compute alike, and make the same calls on their
/// own groups. A training step gives one, and so do a profiler's traces.
struct Schedule {
  // Each gives the thing's number. The first two add it only if it is new.
  std::uint16_t phase_named(std::string_view name);
  int number_of(const ScheduledCall& call);
  int add_block(std::vector<Action> actions);

  [[nodiscard]] int ranks() const { return static_cast<int>(role_of.size()); }
  /// Changes with anything that a time depends on.
  [[nodiscard]] std::uint64_t digest() const;

  std::vector<std::string> phases{"computation"};
  std::vector<Division> divisions;
  std::vector<ScheduledCall> calls;
  std::vector<std::vector<Action>> blocks;
  /// The blocks of each, in order.
  std::vector<std::vector<int>> roles;
  std::vector<int> role_of;
  /// How many steps of training it holds. Times are given for one.
  int steps = 1;
  /// See Program.
  double compute_doubt = 1;
  /// Absent for traces.
  std::optional<TrainingFigures> training;
  /// Of traces: the GPU that they name, and where they were read from.
  std::string device;
  std::vector<std::filesystem::path> files;
  std::vector<std::string> notes;

 private:
  std::map<ScheduledCall, int> call_numbers_;
};

}  // namespace collsim
