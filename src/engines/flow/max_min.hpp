#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <vector>

#include "engines/flow/flow_heap.hpp"
#include "engines/flow/network.hpp"
#include "engines/flow/tournament.hpp"
#include "platform/machine.hpp"
#include "platform/routing/load_adaptive.hpp"

namespace collsim::flow {

/// Shares links among the messages in flight, max-min fairly, and says when each ends.
///
/// Messages that take the same way between two adapters get the same rate, so they form a bundle. Each busy bundle is a
/// member of the link that limits it, its home, and cross traffic on the other links of its path. All members of a link
/// flow at the link's level, so one clock counts the bytes served to each of their messages, and a message ends when
/// that clock reaches its mark.
///
/// Rates are max-min fair exactly when every link with members is full, no link is overfull, and no cross flow is
/// faster than the level of a link that has members. After a change, links that may break these rules are balanced,
/// lowest level first: a link takes in the cross flows that are too fast, and divides the rest of its capacity among
/// its members. The work therefore follows the rates that change, not the links that are connected.
///
/// Unless the platform is to be solved exactly, a crowded link keeps its level until that is off by more than the
/// slack, and its messages end together if no more than that share of their bytes is left. And a bundle that
/// meets no other is not balanced at all, which differs only in rounding.
class MaxMinSharing {
 public:
  explicit MaxMinSharing(const Machine& machine);

  /// The bundle for one more message. It stays valid until that message has been started and has ended.
  BundleId reserve(Rank from, Rank to, PathType path_type = PathType::Direct) {
    const Endpoint& source = endpoints_[index(from)];
    const Endpoint& target = endpoints_[index(to)];
    BundleId id = source.inside_socket;
    if (source.node != target.node) {
      const Recent recent = recent_[index(source.adapter)];
      id = recent.to == target.adapter && recent.path_type == path_type ? recent.bundle
                                                                        : find_bundle(from, to, path_type);
    } else if (id != target.inside_socket) {
      id = bundles_[target.inside_socket].sibling;
    }
    ++bundles_[id].reserved;
    return id;
  }
  [[nodiscard]] const Transit& transit(BundleId bundle) const { return bundles_[bundle].transit; }

  [[gnu::always_inline]] void start(BundleId id, MessageId message, double bytes, Seconds now) {
    Bundle& bundle = mark_changed(id);
    const double served = bundle.home == no_link ? 0 : links_[index(bundle.home)].clock_at(now) - bundle.offset;
    heaps_.push(bundle.heap, message, served + bytes);
    bundle.least_bytes = std::min(bundle.flows++ == 0 ? std::numeric_limits<float>::max() : bundle.least_bytes,
                                  static_cast<float>(bytes));
  }
  void prefetch(BundleId bundle, MessageId message) const {
    __builtin_prefetch(&bundles_[bundle].heap);
    __builtin_prefetch(&bundles_[bundle].crossings);
    heaps_.prefetch(message);
  }
  /// `copy_rate` limits each message.
  void set_memory_rate(NewCapacity memory, Rate copy_rate);
  /// From now on a flow may stand for that many messages. They count towards a crowd, and move its rates in larger
  /// steps.
  void coarsen(int weight) {
    constexpr double weight_within_slack = 4;
    if (crowd_ == endless) return;
    crowd_ = std::min(crowd_, machine_.subflows() / (slack * weight));
    rate_slack_ = std::max(rate_slack_, slack * weight / weight_within_slack);
  }
  /// Appends the messages that end at `now`.
  void collect_ended(Seconds now, std::vector<MessageId>& ended);
  /// Brings rates up to date after starts and ends.
  void settle(Seconds now);
  [[nodiscard]] Seconds next_end() const { return ends_.earliest(); }
  /// It counts no events.
  [[nodiscard]] SolverCounts counts() const { return counts_; }

 private:
  static constexpr double endless = std::numeric_limits<double>::infinity();

  static constexpr BundleId shared{-2};
  static constexpr double slack = 0.005;

  struct Endpoint {
    AdapterId adapter{};
    NodeId node{};
    BundleId inside_socket = BundleId::None;
  };
  struct Recent {
    AdapterId to{-1};
    PathType path_type = PathType::Direct;
    BundleId bundle = BundleId::None;
  };
  struct Ends {
    Rank from{};
    Rank to{};
    PathType path_type = PathType::Direct;
  };
  struct Crossing {
    LinkId link;
    /// Of the bundle in that link's list.
    std::int32_t position;
    float subflows;
  };
  struct alignas(64) Bundle {
    FlowHeaps::Heap heap;
    /// On its home's clock: where its own marks start, and where its first message ends.
    double offset = 0;
    double finish = endless;
    /// The flows that its links know of.
    double entered = 0;
    Transit transit;
    LinkId home = no_link;
    std::int32_t flows = 0;
    std::int32_t reserved = 0;
    /// Inside a node, the messages to one socket form two bundles: those from itself, and those from the others.
    BundleId sibling = BundleId::None;
    /// Of its messages since it was last idle.
    float least_bytes = 0;
    bool is_from_other_sockets = false;
    bool changed = false;
    /// It has all its links to itself. They do not list it, and its first one keeps its clock.
    bool is_lone = false;
    /// No further message will find it.
    bool is_abandoned = false;
    /// None inside a node, where a bundle has its home to itself.
    absl::InlinedVector<Crossing, 8> crossings;
  };
  using Listed = absl::InlinedVector<BundleId, 4>;
  struct Share {
    LinkId link;
    double flows;
  };
  /// Its rates and flows are counted in subflows.
  struct alignas(64) Link {
    double load = 0;
    /// A load above this queues the link for balancing.
    double alarm = 0;
    /// On a crowded link, so does a load below this, or a cross flow that is faster than that.
    double low_alarm = -endless;
    double cross_flow_alarm = endless;
    /// At least the rate of each cross flow.
    double fastest_cross_flow = 0;
    double capacity = 0;
    double flows = 0;
    double member_flows = 0;
    double level = 0;
    double clock = 0;
    Seconds clock_read;
    /// The least finish of its members.
    double finish = endless;
    /// The members come first.
    Listed bundles;
    std::int32_t members = 0;
    bool members_changed = false;
    bool has_footprint = false;

    [[nodiscard]] double clock_at(Seconds now) const { return clock + level * (now - clock_read).value(); }
    void wind(Seconds now) {
      clock = clock_at(now);
      clock_read = now;
    }
  };
  template <typename Id>
  struct Rated {
    double rate;
    Id id;
    bool operator>(const Rated& other) const { return rate > other.rate; }
  };

  Bundle& mark_changed(BundleId id) {
    Bundle& bundle = bundles_[id];
    if (!std::exchange(bundle.changed, true)) changed_.push_back(id);
    return bundle;
  }
  BundleId add_bundle_inside_node(Rank from, Rank to);
  BundleId find_bundle(Rank from, Rank to, PathType path_type);
  BundleId add_bundle(Rank from, Rank to, PathType path_type);
  void forget_idle_bundles();
  static void take_path(Bundle& bundle, const Path& path);
  [[gnu::noinline]] void route_by_load();

  // In balancing.cpp.
  void set_own_level(Bundle& bundle, double level, Seconds now);
  void settle_inside_node(Bundle& bundle, Seconds now);
  bool claim_links(BundleId id, Seconds now);
  void settle_lone(Bundle& bundle, Seconds now);
  void give_up_claim(Bundle& bundle);
  void enter(BundleId id, Seconds now);
  void list(BundleId id);
  void unlist(BundleId id);
  void swap_places(LinkId id, std::int32_t first, std::int32_t second);
  [[nodiscard]] LinkId likely_bottleneck(const Bundle& bundle, double& level) const;
  void join(Bundle& bundle, LinkId id, double level, Seconds now);
  void leave(Bundle& bundle, Seconds now);
  void add_flows(Bundle& bundle, double flows);
  void add_load(LinkId id, double load, double rate);
  const std::vector<Share>& footprint_of(LinkId id);
  void raise(LinkId id, double level);
  void queue(LinkId id);
  void queue_if_crowded(LinkId id) {
    if (links_[index(id)].low_alarm != -endless) queue(id);
  }
  void change_flows(Bundle& bundle, Seconds now);
  double fair_level(LinkId id, double tolerance);
  void balance(LinkId id, Seconds now);

  const Machine& machine_;
  /// Under load-adaptive routing: it knows the busy bundles. With it, the ends of each bundle.
  std::unique_ptr<LoadAdaptiveRouter> router_;
  std::vector<Ends> ends_of_bundles_;
  std::vector<Endpoint> endpoints_;
  Pool<BundleId, Bundle> bundles_;
  FlowHeaps heaps_;
  /// For each adapter, where it sent last.
  std::vector<Recent> recent_;
  absl::flat_hash_map<std::uint64_t, BundleId> between_nodes_;
  std::size_t forget_at_;
  /// Where each rank has a node to itself and routes are cheap, finding a bundle again costs more than a new one.
  bool keeps_bundles_;
  Table<Link> links_;
  /// For each link: its lone bundle, `shared` if it lists any, or none. Empty if no bundle is ever lone.
  Table<BundleId> users_;
  /// For a link with many members, while they do not change: how many flows they have on each link.
  std::vector<std::vector<Share>> footprints_;
  /// Scratch: each link's place in the footprint that is being made.
  std::vector<std::int32_t> places_;
  Tournament ends_;
  std::vector<BundleId> changed_;
  std::vector<BundleId> displaced_;
  std::vector<Rated<LinkId>> unbalanced_;
  std::vector<Rated<BundleId>> too_fast_;
  /// Rates that differ by less than this share are equal.
  double tolerance_ = 0;
  double rate_slack_ = slack;
  /// A link with at least this many subflows is crowded.
  double crowd_;
  SolverCounts counts_;
};

}  // namespace collsim::flow
