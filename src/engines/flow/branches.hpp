#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <list>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "collectives/steps.hpp"

namespace collsim::flow {

/// What runs beside the ranks: a GPU's channels, and non-blocking calls. Each branch is played like a rank, under a
/// number beyond theirs. A number is used again only on the same rank, since an eager message outlives its branch.
class Branches {
 public:
  struct Start {
    Rank id{};
    Steps steps;
    Seconds time;
    bool is_clocked = false;
  };

  explicit Branches(int ranks) : ranks_(ranks) {}

  [[nodiscard]] bool is_branch(Rank id) const { return index(id) >= ranks_; }
  [[nodiscard]] Rank rank_of(Rank id) const { return is_branch(id) ? origin_of(id).rank : id; }
  /// The rank or branch that forked it.
  [[nodiscard]] Rank parent_of(Rank id) const { return origin_of(id).parent; }

  /// Returns the branch's number. It starts once `take_starts` has handed it out, and not before the rank's earlier
  /// branches in the same `stream` have ended.
  Rank fork(Rank parent, RequestId request, Start start, bool holds_parent, std::optional<Context> stream) {
    const Rank rank = rank_of(parent);
    std::vector<Rank>& unused = unused_[rank];
    if (unused.empty()) {
      unused.push_back(static_cast<Rank>(ranks_ + origins_.size()));
      origins_.emplace_back();
    }
    const Rank id = start.id = unused.back();
    unused.pop_back();
    origins_[index(id) - ranks_] = {
        .rank = rank, .parent = parent, .request = request, .holds_parent = holds_parent, .stream = stream};
    ++families_[{parent, request}].running;
    if (stream) {
      Stream& queue = streams_[{rank, *stream}];
      queue.waiting.push_back(std::move(start));
      if (!queue.is_busy) start_next(queue);
    } else {
      starts_.push_back(std::move(start));
    }
    return id;
  }

  [[nodiscard]] bool has_starts() const { return !starts_.empty(); }
  [[nodiscard]] std::vector<Start> take_starts() { return std::exchange(starts_, {}); }
  /// True once, for a branch that held its parent.
  bool release_parent(Rank id) { return std::exchange(origins_[index(id) - ranks_].holds_parent, false); }

  /// If its parent has waited for just this one, returns when that may go on.
  std::optional<Seconds> end(Rank id, Seconds time) {
    const Origin& origin = origin_of(id);
    if (origin.stream) {
      Stream& queue = streams_[{origin.rank, *origin.stream}];
      queue.free_since = time;
      start_next(queue);
    }
    unused_[origin.rank].push_back(id);
    Family& family = families_[{origin.parent, origin.request}];
    family.last_end = std::max(family.last_end, time);
    if (--family.running > 0 || !std::exchange(family.is_waited_for, false)) return std::nullopt;
    return family.last_end;
  }
  /// When the parent's last branch of that request ended. Absent if some still run.
  std::optional<Seconds> join(Rank parent, RequestId request) {
    Family& family = families_[{parent, request}];
    family.is_waited_for = family.running > 0;
    return family.is_waited_for ? std::nullopt : std::optional(std::exchange(family.last_end, {}));
  }

 private:
  struct Origin {
    Rank rank{};
    Rank parent{};
    RequestId request = RequestId::None;
    bool holds_parent = false;
    std::optional<Context> stream;
  };

  struct Stream {
    std::list<Start> waiting;
    bool is_busy = false;
    Seconds free_since;
  };
  struct Family {
    int running = 0;
    bool is_waited_for = false;
    Seconds last_end;
  };

  [[nodiscard]] const Origin& origin_of(Rank id) const { return origins_[index(id) - ranks_]; }

  void start_next(Stream& queue) {
    queue.is_busy = !queue.waiting.empty();
    if (!queue.is_busy) return;
    Start& next = starts_.emplace_back(std::move(queue.waiting.front()));
    next.time = std::max(next.time, queue.free_since);
    queue.waiting.pop_front();
  }

  std::size_t ranks_;
  std::vector<Origin> origins_;
  absl::flat_hash_map<Rank, std::vector<Rank>> unused_;
  std::map<std::pair<Rank, Context>, Stream> streams_;
  absl::flat_hash_map<std::pair<Rank, RequestId>, Family> families_;
  std::vector<Start> starts_;
};

/// Which ranks are in an MPI call, and which of their non-blocking calls wait for that.
class LibraryGates {
 public:
  /// Returns the branches that may now go on.
  std::vector<Rank> enter(Rank rank) {
    Gate& gate = gates_[rank];
    gate.is_open = true;
    return std::exchange(gate.held, {});
  }
  void leave(Rank rank) { gates_[rank].is_open = false; }
  /// False if the branch is held.
  bool pass(Rank rank, Rank branch) {
    Gate& gate = gates_[rank];
    if (!gate.is_open) gate.held.push_back(branch);
    return gate.is_open;
  }

 private:
  struct Gate {
    bool is_open = false;
    std::vector<Rank> held;
  };

  absl::flat_hash_map<Rank, Gate> gates_;
};

}  // namespace collsim::flow
