#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "platform/routing/routing.hpp"

namespace collsim {

/// The routes of one simulation under `load-adaptive`. It is told which links are in use, and finds the least loaded
/// way for traffic that starts. docs/platforms.md gives the rule.
class LoadAdaptiveRouter {
 public:
  /// Traffic that meets other traffic is split into this many parts, each with a path of its own.
  static constexpr int subflows = 4;

  /// `capacity_of` gives a link's rate as a multiple of an adapter's. It refers to the fabric.
  LoadAdaptiveRouter(const Fabric& fabric, const std::function<double(LinkId)>& capacity_of, std::uint64_t seed);

  /// `flows` may be a fraction, or negative. Only links between switches count.
  void add_load(LinkId link, float flows) {
    if (index(link) < links_.size()) links_[index(link)].load += flows * links_[index(link)].weight;
  }
  /// Whether that many more flows would still get an adapter's whole rate.
  [[nodiscard]] bool has_room(LinkId link, float flows) const {
    return index(link) >= links_.size() || links_[index(link)].load + flows * links_[index(link)].weight <= full;
  }
  /// It leaves the loads as they are.
  [[nodiscard]] Route route(AdapterId from, AdapterId to);

 private:
  /// With room for rounding.
  static constexpr float full = 1.001F;

  struct Link {
    /// As a share of its capacity, if each flow had an adapter's rate.
    float load = 0;
    /// What one flow adds to that.
    float weight = 0;
  };
  /// Switches are numbered from 0 here.
  struct Edge {
    LinkId link{};
    std::int32_t next = 0;
  };
  struct Slice {
    std::int32_t first = -1;
    std::int32_t count = 0;
  };
  /// What is known of the shortest ways to one switch. It is filled in on demand.
  struct Target {
    std::vector<std::int32_t> distances;
    /// For each switch, its edges in `nearer`.
    std::vector<Slice> slices;
    std::vector<Edge> nearer;
  };

  Target& target(int number);
  [[nodiscard]] std::span<const Edge> ways(int from, Target& to) const;
  [[nodiscard]] std::size_t random_below(std::size_t count);
  /// Adds links to the last candidate until `distance` from the target. Returns the switch reached.
  int walk(int from, Target& to, int distance);
  void add_shortest_paths(int from, int to);
  void add_detours(int from, int to);
  [[nodiscard]] std::span<const LinkId> candidate(std::size_t nth) const {
    return std::span(walked_).subspan(starts_[nth], starts_[nth + 1] - starts_[nth]);
  }
  void end_candidate();
  [[nodiscard]] float cost_of(std::span<const LinkId> path) const;
  [[nodiscard]] float highest_load(std::span<const LinkId> path, float flows) const;

  const Fabric& fabric_;
  std::vector<Link> links_;
  /// For each device.
  std::vector<std::int32_t> numbers_;
  std::vector<std::vector<Edge>> edges_;
  /// The switches with nodes, if paths may pass by one. Those of a tree may not, since they would turn up again.
  std::vector<std::int32_t> waypoints_;
  std::vector<Target> targets_;
  std::uint64_t random_;
  /// The links of all candidate paths, where each starts, and what each costs.
  std::vector<LinkId> walked_;
  std::vector<std::size_t> starts_;
  std::vector<float> costs_;
};

/// The routes of an idle fabric under that rule: the static ones, in its subflows.
[[nodiscard]] std::unique_ptr<Routing> idle_routes_of(std::unique_ptr<Routing> fixed);

}  // namespace collsim
