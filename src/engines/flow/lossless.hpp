#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <queue>
#include <vector>

#include "engines/flow/max_min.hpp"

namespace collsim::flow {

/// Shares the links of a fabric with credit-based flow control, and says when each message ends.
///
/// An adapter serves its messages in turn and stops them all together, so they have one rate. A switch's output serves
/// its inputs in turn, and an input drains at the pace of its slowest output. That gives each link the rate that it may
/// carry, from the last links of the routes back to the first. The senders' rates move towards those of their cables
/// until the two agree.
class LosslessSharing {
 public:
  explicit LosslessSharing(const Machine& machine);

  BundleId reserve(Rank from, Rank to, PathType path_type);
  [[nodiscard]] const Transit& transit(BundleId id) const;
  void start(BundleId id, MessageId message, double bytes, Seconds now);
  void settle(Seconds now);
  [[nodiscard]] Seconds next_end() const { return std::min(next_end_, inside_nodes_.next_end()); }
  void collect_ended(Seconds now, std::vector<MessageId>& ended);
  void set_memory_rate(NewCapacity memory, Rate copy_rate) { inside_nodes_.set_memory_rate(memory, copy_rate); }
  void coarsen(int weight) { inside_nodes_.coarsen(weight); }
  void prefetch(BundleId /*id*/, MessageId /*message*/) const {}
  [[nodiscard]] SolverCounts counts() const;

 private:
  /// The way through a switch from one link to the next.
  struct Turn {
    LinkId in;
    LinkId out;
    double rate = 0;
  };
  struct Route {
    Transit transit;
    /// The cable of its sender.
    LinkId first;
    std::vector<std::size_t> turns;
    int flows = 0;
  };
  struct Flow {
    /// What its sender's clock shows at its end, and from when it may end together with another.
    double mark;
    double earliest;
    MessageId message;
    std::size_t route;
    bool operator>(const Flow& other) const { return std::tie(mark, message) > std::tie(other.mark, other.message); }
  };
  struct Link {
    /// The busy turns that lead to it, and those that leave it.
    std::vector<std::size_t> inputs;
    std::vector<std::size_t> outputs;
    double allowed = 0;
    std::int64_t allowed_in_sweep = -1;
    // The rest is for a sender's cable.
    std::priority_queue<Flow, std::vector<Flow>, std::greater<>> flows;
    double rate_of_each = 0;
    /// The bytes served to each of its flows.
    double clock = 0;
  };

  void wind_clocks(Seconds now);
  void list_busy_turns();
  [[nodiscard]] double share_of(std::size_t turn);
  [[nodiscard]] double allowed_on(LinkId id);
  /// Returns by how much the rates were off, as a share.
  double sweep();

  const Machine& machine_;
  MaxMinSharing inside_nodes_;
  std::vector<Link> links_;
  std::vector<Turn> turns_;
  std::vector<Route> routes_;
  absl::flat_hash_map<std::pair<LinkId, LinkId>, std::size_t> turn_between_;
  absl::flat_hash_map<std::pair<AdapterId, AdapterId>, std::size_t> route_between_;
  std::vector<std::size_t> busy_routes_;
  std::vector<std::size_t> busy_turns_;
  std::vector<LinkId> busy_senders_;
  Seconds wound_at_;
  Seconds next_end_ = never;
  bool has_changed_ = false;
  std::int64_t sweeps_ = 0;
  std::int64_t rate_updates_ = 0;
};

}  // namespace collsim::flow
