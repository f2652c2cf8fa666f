#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <vector>

#include "engines/flow/tournament.hpp"
#include "platform/machine.hpp"

namespace collsim::flow {

enum class BundleId : std::int32_t { None = -1 };

/// Shares links among the messages in flight, max-min fairly, and says when each ends.
///
/// Messages between the same two adapters always get the same rate, so they form a bundle with one count of the bytes
/// that each has been served; a message ends when that count reaches its mark. When a bundle changes, only the bundles
/// that it reaches through bottlenecks are solved again, with the load of all others held fixed. Should that make a
/// bottleneck of a link which others cross, they join in and the solving is repeated, so the result is exact.
class Sharing {
 public:
  explicit Sharing(const Machine& machine);

  /// The bundle for one more message. It stays valid until that message has been started and has ended.
  BundleId reserve(Rank from, Rank to);
  [[nodiscard]] const Path& path(BundleId bundle) const { return paths_[index(bundle)]; }

  void start(BundleId id, MessageId message, double bytes, Seconds now);
  /// Appends the messages that end at `now`.
  void collect_ended(Seconds now, std::vector<MessageId>& ended);
  /// Brings rates up to date after starts and ends.
  void settle(Seconds now);
  [[nodiscard]] Seconds next_end() const { return ends_.earliest(); }

 private:
  struct Flow {
    double mark;
    MessageId message;
    bool operator>(const Flow& other) const { return mark > other.mark; }
  };
  struct Crossing {
    LinkId link;
    std::int32_t strands;
    /// Of the bundle in that link's list.
    std::int32_t position;
  };
  struct Bundle {
    /// A heap, the first to end on top.
    std::vector<Flow> flows;
    /// None inside a node, where a bundle has its link to itself.
    absl::InlinedVector<Crossing, 4> crossings;
    double served = 0;
    Seconds served_until;
    double rate = 0;
    /// What it adds to the load of its links.
    double load = 0;
    double new_rate = 0;
    /// Inside a node: the memory's bandwidth.
    double own_capacity = 0;
    std::int32_t reserved = 0;
    bool affected = false;
    bool listed = false;
  };
  /// Its rates and flows are counted in strands.
  struct Link {
    double capacity = 0;
    double load = 0;
    /// While solving: the load and flows of the affected bundles, and what is not yet given out.
    double affected_load = 0;
    std::int64_t affected_flows = 0;
    double spare = 0;
    std::int64_t unserved = 0;
    std::vector<BundleId> bundles;
    std::int32_t affected_bundles = 0;
    bool is_bottleneck = false;
    bool touched = false;
    bool opened = false;
  };
  struct Level {
    double rate;
    LinkId link;
    bool operator>(const Level& other) const { return rate > other.rate; }
  };

  BundleId make_bundle(Rank from, Rank to);
  void forget_idle_bundles();
  void mark_changed(BundleId id, Seconds now);
  void update_lists(BundleId id);
  void schedule(BundleId id);
  void open(Link& link);
  void spread(std::size_t from);
  bool fill();
  void apply(Seconds now);

  const Machine& machine_;
  Pool<BundleId, Bundle> bundles_;
  std::vector<Path> paths_;
  std::vector<BundleId> inside_node_;
  absl::flat_hash_map<std::uint64_t, BundleId> between_nodes_;
  std::size_t forget_at_;
  std::vector<Link> links_;
  Tournament ends_;
  std::vector<BundleId> changed_;
  std::vector<BundleId> affected_;
  std::vector<LinkId> touched_;
  std::vector<Level> levels_;
};

}  // namespace collsim::flow
