#pragma once

#include <functional>
#include <vector>
#include "engines/flow/branches.hpp"
#include "engines/flow/event_queue.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/flow/state.hpp"

namespace collsim::flow {

/// The ranks of a simulation and their branches: when each runs, and what their clocks show. It knows nothing of
/// messages. A function that returns false leaves its rank asleep, and is called again when that wakes.
class Scheduler {
 protected:
  explicit Scheduler(const Play& play);

  /// Only the timed ranks are, with their branches.
  [[nodiscard]] bool is_observed(Rank id) const {
    return observer_ != nullptr && index(branches_.rank_of(id)) < stopwatches_.size();
  }
  /// Whether the ranks that never end are the only ones left.
  [[nodiscard]] bool have_timed_ranks_ended();
  /// Throws Deadlock if a timed rank has not ended.
  [[nodiscard]] Clocks read_clocks();

  /// Not while a rank takes its steps, since it moves the ranks' states.
  void start_branches();
  void fork(Rank id, const RankState& rank, const Move& move);
  void end_branch(Rank id, Seconds time);
  bool join(Rank id, RankState& rank);
  /// Ranks and branches each run ahead on their own clocks. One that is to change what they share first sleeps until
  /// the simulation has caught up.
  bool catch_up(Rank id, RankState& rank);
  bool use_library_gate(Rank id, RankState& rank);
  void switch_clock(Rank id, RankState& rank, bool is_running);
  void end_lap(Rank id, const RankState& rank, Lap lap) {
    Stopwatch& watch = stopwatches_[index(id)];
    const Seconds time = (rank.now - std::exchange(watch.started, rank.now)) * double{lap.weight};
    watch.total += time;
    ++watch.laps;
    clocks_.add_to_lap(lap.phase, time);
  }
  void end_call(RankState& rank);
  bool pass_gate(Rank id, RankState& rank);

  Observer* observer_;
  /// The ranks, then their branches.
  Table<RankState> ranks_;
  Table<Agenda::Moves> moves_;
  Branches branches_;
  EventQueue<Event> events_;
  Clocks clocks_;

 private:
  void resume(Rank id, Seconds time);

  /// Of the timed ranks.
  std::vector<Stopwatch> stopwatches_;
  std::size_t first_running_ = 0;
  LibraryGates library_gates_;
  std::vector<CallGate> gates_;
};

}  // namespace collsim::flow
