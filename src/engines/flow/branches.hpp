#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "collectives/steps.hpp"

namespace collsim::flow {

/// The branches that ranks have forked. Each is played like a rank, under a number beyond theirs.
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
  [[nodiscard]] Rank rank_of(Rank id) const { return is_branch(id) ? owners_[index(id) - ranks_] : id; }

  /// Returns the branch's number. It starts once `take_starts` has handed it out.
  Rank fork(Rank rank, Start start) {
    if (free_.empty()) {
      free_.push_back(static_cast<Rank>(ranks_ + owners_.size()));
      owners_.emplace_back();
    }
    start.id = free_.back();
    free_.pop_back();
    owners_[index(start.id) - ranks_] = rank;
    ++family_of(rank).running;
    return starts_.emplace_back(std::move(start)).id;
  }
  [[nodiscard]] bool has_starts() const { return !starts_.empty(); }
  [[nodiscard]] std::vector<Start> take_starts() { return std::exchange(starts_, {}); }

  /// If its rank has waited for just this one, returns when that may go on.
  std::optional<Seconds> end(Rank id, Seconds time) {
    Family& family = family_of(rank_of(id));
    free_.push_back(id);
    family.last_end = std::max(family.last_end, time);
    if (--family.running > 0 || !std::exchange(family.is_waited_for, false)) return std::nullopt;
    return family.last_end;
  }
  /// When the rank's last branch ended. Absent if some still run.
  std::optional<Seconds> join(Rank rank) {
    Family& family = family_of(rank);
    family.is_waited_for = family.running > 0;
    return family.is_waited_for ? std::nullopt : std::optional(family.last_end);
  }

 private:
  struct Family {
    int running = 0;
    bool is_waited_for = false;
    Seconds last_end;
  };

  Family& family_of(Rank rank) {
    families_.resize(ranks_);
    return families_[index(rank)];
  }

  std::size_t ranks_;
  std::vector<Rank> owners_;
  std::vector<Rank> free_;
  std::vector<Family> families_;
  std::vector<Start> starts_;
};

}  // namespace collsim::flow
