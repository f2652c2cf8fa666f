#pragma once

#include <functional>
#include <optional>
#include "core/parallel.hpp"
#include "engines/flow/observer.hpp"
#include "programs/job.hpp"

namespace collsim {

/// What the engine is to play.
struct Play {
  const Machine& machine;
  std::function<Steps(int rank)> steps;
  /// The run ends with this many first ranks, and the others may go on for ever. Absent: all.
  std::optional<int> timed_ranks;
  /// Its steps are the timed messages.
  Monitor monitor;
  flow::Observer* observer = nullptr;
};

class Deadlock : public InternalError {
 public:
  explicit Deadlock(std::vector<StuckRank> ranks)
      : InternalError("deadlock: rank {} waits for a message that never comes", ranks.front().rank),
        stuck(std::move(ranks)) {}

  std::vector<StuckRank> stuck;
};

/// Plays each rank's steps on the machine, by the rules that SMPI follows. Throws Deadlock if ranks are left waiting,
/// and InternalError if messages are left unmatched, or if a receive and its send differ in size.
[[nodiscard]] Clocks play_on_flow(const Play& play);

/// With the other jobs of its layout. A deadlock is an InputError where the program can blame it on the user.
[[nodiscard]] Timing run_on_flow(const Job& job, const Monitor& monitor = {}, flow::Observer* observer = nullptr);

}  // namespace collsim
