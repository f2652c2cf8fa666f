#include "engines/flow/scheduler.hpp"

namespace collsim::flow {

Scheduler::Scheduler(const Play& play)
    : observer_(play.observer),
      ranks_(play.machine.placement().ranks()),
      moves_(ranks_.size()),
      branches_(play.machine.placement().ranks()),
      stopwatches_(play.timed_ranks.value_or(play.machine.placement().ranks())) {
  for (int rank = 0; rank < std::ssize(ranks_); ++rank) ranks_[rank].agenda = Agenda(play.steps(rank));
}

bool Scheduler::have_timed_ranks_ended() {
  while (first_running_ < stopwatches_.size() && ranks_[first_running_].has_finished) ++first_running_;
  return first_running_ == stopwatches_.size();
}

Clocks Scheduler::read_clocks() {
  std::vector<StuckRank> stuck;
  for (int rank = 0; const Stopwatch& watch : stopwatches_) {
    if (!ranks_[rank].has_finished) stuck.push_back({.rank = rank, .lap = watch.laps});
    clocks_.totals.push_back(watch.total);
    ++rank;
  }
  if (!stuck.empty()) throw Deadlock(std::move(stuck));
  return std::move(clocks_);
}

void Scheduler::start_branches() {
  for (Branches::Start& start : branches_.take_starts()) {
    ranks_.resize(std::max(ranks_.size(), index(start.id) + 1));
    moves_.resize(ranks_.size());
    ranks_[index(start.id)] = {
        .agenda = Agenda(std::move(start.steps)), .now = start.time, .is_clocked = start.is_clocked};
    events_.push(start.time, {.rank = start.id});
  }
}

void Scheduler::fork(Rank id, const RankState& rank, const Move& move) {
  const Rank branch = branches_.fork(
      id, move.request, {.steps = std::move(*move.branch), .time = rank.now, .is_clocked = rank.is_clocked},
      move.synchronous, move.is_on_stream ? std::optional(move.context) : std::nullopt);
  if (is_observed(id)) observer_->forked(id, branch);
}

/// For a rank or a branch that sleeps with nothing left to do in its step.
void Scheduler::resume(Rank id, Seconds time) {
  RankState& sleeper = ranks_[index(id)];
  sleeper.now = std::max(sleeper.now, time);
  sleeper.doing = Step::Kind::Compute;
  events_.push(sleeper.now, {.rank = id});
}

void Scheduler::end_branch(Rank id, Seconds time) {
  const Rank parent = branches_.parent_of(id);
  if (is_observed(id)) observer_->ended(parent, id, time);
  if (const std::optional<Seconds> last = branches_.end(id, time)) events_.push(*last, {.rank = parent});
}

bool Scheduler::join(Rank id, RankState& rank) {
  const std::optional<Seconds> last = branches_.join(id, rank.request);
  if (!last) return false;
  if (is_observed(id)) observer_->joined(id, {rank.now, std::max(rank.now, *last)});
  rank.now = std::max(rank.now, *last);
  return true;
}

bool Scheduler::catch_up(Rank id, RankState& rank) {
  rank.is_catching_up = !rank.is_catching_up;
  if (rank.is_catching_up) events_.push(rank.now, {.rank = id});
  return !rank.is_catching_up;
}

bool Scheduler::use_library_gate(Rank id, RankState& rank) {
  if (!catch_up(id, rank)) return false;
  if (rank.doing == Step::Kind::AwaitLibrary) {
    if (branches_.release_parent(id)) resume(branches_.parent_of(id), rank.now);
    return library_gates_.pass(branches_.rank_of(id), id);
  }
  if (rank.doing == Step::Kind::LeaveLibrary) {
    library_gates_.leave(id);
  } else {
    for (const Rank held : library_gates_.enter(id)) resume(held, rank.now);
  }
  return true;
}

void Scheduler::switch_clock(Rank id, RankState& rank, bool is_running) {
  Stopwatch& watch = stopwatches_[index(id)];
  if (!is_running) {
    watch.total += rank.now - watch.started;
    clocks_.add_to_lap(watch.laps++, rank.now - watch.started);
  }
  watch.started = rank.now;
  rank.is_clocked = is_running;
  if (is_observed(id)) observer_->switched_clock(id, is_running, rank.now);
}

bool Scheduler::pass_gate(Rank id, RankState& rank) {
  if (rank.calls_ended < run_ahead_calls) return true;
  CallGate& gate = gates_[rank.calls_ended - run_ahead_calls];
  if (gate.ended < std::ssize(stopwatches_)) {
    gate.held.push_back(id);
    return false;
  }
  if (is_observed(id)) observer_->worked(id, Activity::HeldBack, {rank.now, std::max(rank.now, gate.last_end)});
  rank.now = std::max(rank.now, gate.last_end);
  return true;
}

void Scheduler::end_call(RankState& rank) {
  if (std::ssize(gates_) == rank.calls_ended) gates_.emplace_back();
  CallGate& gate = gates_[rank.calls_ended++];
  gate.last_end = std::max(gate.last_end, rank.now);
  if (++gate.ended < std::ssize(stopwatches_)) return;
  for (const Rank held : std::exchange(gate.held, {})) events_.push(gate.last_end, {.rank = held});
}

}  // namespace collsim::flow
