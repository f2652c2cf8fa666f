#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "platform/machine.hpp"
#include "programs/method.hpp"
#include "programs/operation.hpp"
#include "programs/timing.hpp"
#include "programs/traffic.hpp"

namespace collsim {

/// No rank starts a call before every rank has finished the call this many earlier; see Step::Kind::EndCall. Real
/// libraries bound the run-ahead of eager senders by their buffers; SMPI does not.
inline constexpr int run_ahead_calls = 16;

/// A collective as a program calls it. It refers to the program, which must outlive it.
struct TimedCall {
  /// Of the group of rank 0.
  Shape shape;
  Choice choice;
  /// As the benchmark counts it.
  Bytes size;
  Method method = Method::Single;
  /// How many groups of ranks make such a call at once.
  int groups = 1;
  /// Of all groups together.
  int job_ranks_per_node = 1;
  /// Whether its blocks were given one by one and differ, as in no benchmark.
  bool is_uneven = false;

  /// The bytes of the buffers on a node like its root's.
  [[nodiscard]] Bytes working_set() const;
};

/// A part of a program that is timed on its own: a collective, the wait for one, or else computation.
struct Phase {
  std::string name;
  /// How often it counts in the program's time.
  int repeats = 1;
  Seconds compute;
  std::optional<TimedCall> call;
  /// Whether the call runs beside the phases after it.
  bool is_started = false;
  /// The phases whose calls are in flight meanwhile, and those among them that it waits for.
  std::vector<std::size_t> in_flight;
  std::vector<std::size_t> awaited;
  /// `send` or `receive`, for which `call` only stands in. Empty for a collective.
  std::string_view transfer;
  /// The ranks that take part, as the user gave them; empty for all. And how far apart those of a group are.
  std::string ranks;
  int stride = 1;

  [[nodiscard]] bool is_communication() const { return call || !awaited.empty(); }
};

/// A rank that waits for ever, and how often its clock had stopped by then.
struct StuckRank {
  int rank = 0;
  std::size_t lap = 0;
};

/// What the ranks of a job do. Engines, estimates, predictions and documents know nothing else about it.
class Program {
 public:
  /// For a program that plays only some of its rounds or calls.
  struct Sample {
    /// All over those played.
    struct Scale {
      double rounds = 1;
      double calls = 1;
    };

    /// The same program with none of the rounds; null if it plays them all.
    std::shared_ptr<const Program> without_rounds;
    /// For each phase.
    std::vector<Scale> scales{1};
    /// Of one call or pass of the whole program, by an estimate.
    double messages_left_out = 0;
  };

  virtual ~Program() = default;

  [[nodiscard]] virtual std::unique_ptr<Program> copy() const = 0;

  /// The program must outlive them.
  [[nodiscard]] virtual Steps steps(const Machine* machine, int rank) const = 0;
  /// Of one call of a phase, on its own.
  [[nodiscard]] virtual Steps steps_of(std::size_t phase, int rank) const = 0;
  [[nodiscard]] virtual Timing summarise(const Clocks& clocks) const = 0;
  [[nodiscard]] virtual std::vector<Phase> phases() const = 0;
  [[nodiscard]] virtual Work work() const = 0;
  /// All that `read_job` needs of its kind.
  [[nodiscard]] virtual nlohmann::json to_json() const = 0;

  /// Settles how much of it a simulation plays, with at most that many rounds of a long regular schedule.
  virtual Work plan_replay(int /*most_rounds_played*/) { return work(); }
  [[nodiscard]] virtual std::optional<Sample> sample() const { return std::nullopt; }
  /// The sum, over its computations, of what each takes on the rank where it takes longest.
  [[nodiscard]] virtual Seconds longest_computation(const Machine& /*machine*/) const { return {}; }
  /// Whether each of its phases gathers many different calls, in no order, as a real program's do. `steps_of` then has
  /// none.
  [[nodiscard]] virtual bool gathers_calls() const { return false; }
  /// Whether `share_of` is ever other than 1.
  [[nodiscard]] virtual bool ranks_differ() const { return false; }
  /// How many times the phase's computation or call that rank has to do.
  [[nodiscard]] virtual double share_of(std::size_t /*phase*/, int /*rank*/) const { return 1; }
  /// Throws InputError if the user can be to blame for a deadlock.
  virtual void blame_deadlock(const std::vector<StuckRank>& /*stuck*/) const {}
  /// Moves it to as many other ranks.
  virtual void move_to(std::shared_ptr<const Communicator> other_world) { world_ = std::move(other_world); }

  [[nodiscard]] const Communicator& world() const { return *world_; }
  [[nodiscard]] bool has_started_calls() const;
  /// The mean rank's time outside computation, and its share of the whole.
  [[nodiscard]] Seconds communication_time(const Timing& timing) const;
  [[nodiscard]] double communication_share(const Timing& timing) const;

  std::shared_ptr<const Library> library;
  /// On the time of all its computation.
  double compute_factor = 1;
  /// Leaves out the random `spread` of that time between ranks.
  bool is_balanced = false;
  /// Where the computation is an estimate: the factor by which that leaves four of five whole times in doubt.
  double compute_doubt = 1;
  /// With fewer, only a sample of each long regular schedule is played.
  int most_rounds = all_rounds;
  /// Of each `repeat`, only this many are played.
  int most_turns = all_rounds;
  /// Of a single call that pipelines its data, likewise.
  int most_segments = all_rounds;
  /// Of each pattern of a recording, about this many are played; see Stretch.
  int most_stretches = all_rounds;
  /// See Thinning.
  std::uint16_t shifts_per_node = 0;
  /// Ends each non-blocking call where it starts, so that nothing overlaps.
  bool waits_at_once = false;

 protected:
  Program() = default;
  Program(std::shared_ptr<const Communicator> world, std::shared_ptr<const Library> chooser)
      : library(std::move(chooser)), world_(std::move(world)) {}
  Program(const Program&) = default;
  Program(Program&&) = default;
  Program& operator=(const Program&) = default;
  Program& operator=(Program&&) = default;

 private:
  std::shared_ptr<const Communicator> world_;
};

}  // namespace collsim
