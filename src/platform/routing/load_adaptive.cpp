#include "platform/routing/load_adaptive.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace collsim {
namespace {

constexpr std::size_t least_shortest_paths = 8;
constexpr std::size_t most_shortest_paths = 16;
constexpr int detours_tried = 4;
/// Detours are tried if the best of the shortest paths would be busier than this.
constexpr float detour_load = 1.6F;
/// Past the first switch, each compares this many of its ports.
constexpr std::size_t ports_compared = 2;
/// Under such a load, whole flows are small enough parts.
constexpr float crowded_load = 1.2F;
constexpr float one_subflow = 1.0F / LoadAdaptiveRouter::subflows;

class IdleRoutes final : public Routing {
 public:
  explicit IdleRoutes(std::unique_ptr<Routing> fixed) : fixed_(std::move(fixed)) {}

  [[nodiscard]] int subflows() const override { return LoadAdaptiveRouter::subflows; }
  [[nodiscard]] Route route(AdapterId from, AdapterId to) const override {
    Route route = fixed_->route(from, to);
    for (Hop& hop : route.hops) hop.subflows = subflows();
    return route;
  }

 private:
  std::unique_ptr<Routing> fixed_;
};

void add_hop(Hops& hops, LinkId link, int subflows) {
  const Hops::iterator known = std::ranges::find(hops, link, &Hop::link);
  if (known != hops.end()) {
    known->subflows += subflows;
  } else {
    hops.push_back({.link = link, .subflows = subflows});
  }
}

}  // namespace

LoadAdaptiveRouter::LoadAdaptiveRouter(const Fabric& fabric, const std::function<double(LinkId)>& capacity_of,
                                       std::uint64_t seed)
    : fabric_(fabric),
      links_(2 * index(fabric.cable_count())),
      numbers_(fabric.device_count()),
      edges_(fabric.switch_count()),
      targets_(fabric.switch_count()),
      random_(seed_for(seed, Purpose::Routing)) {
  for (int number = 0; const DeviceId device : fabric.switches()) numbers_[index(device)] = number++;
  const std::vector<int> levels = fabric.levels();
  bool is_tree = true;
  for (const DeviceId device : fabric.switches()) {
    for (const LinkId link : fabric.links_to_switches(device)) {
      const std::size_t next = index(fabric.end_of(link));
      edges_[numbers_[index(device)]].push_back({.link = link, .next = numbers_[next]});
      links_[index(link)].weight = static_cast<float>(1 / capacity_of(link));
      is_tree = is_tree && levels[next] != levels[index(device)];
    }
  }
  for (int adapter = 0; !is_tree && adapter < fabric.adapter_count(); ++adapter) {
    const int leaf = numbers_[index(fabric.switch_of(AdapterId{adapter}))];
    if (waypoints_.empty() || waypoints_.back() != leaf) waypoints_.push_back(leaf);
  }
}

LoadAdaptiveRouter::Target& LoadAdaptiveRouter::target(int number) {
  Target& known = targets_[number];
  if (!known.slices.empty()) return known;
  const std::vector<int> distances = fabric_.distances_from({fabric_.switches()[number]});
  for (const DeviceId device : fabric_.switches()) known.distances.push_back(distances[index(device)]);
  known.slices.resize(edges_.size());
  return known;
}

std::span<const LoadAdaptiveRouter::Edge> LoadAdaptiveRouter::ways(int from, Target& to) const {
  Slice& slice = to.slices[from];
  if (slice.first < 0) {
    slice.first = static_cast<std::int32_t>(to.nearer.size());
    std::ranges::copy_if(edges_[from], std::back_inserter(to.nearer),
                         [&](Edge edge) { return to.distances[edge.next] < to.distances[from]; });
    slice.count = static_cast<std::int32_t>(to.nearer.size()) - slice.first;
  }
  return std::span(to.nearer).subspan(slice.first, slice.count);
}

std::size_t LoadAdaptiveRouter::random_below(std::size_t count) {
  random_ = mix(random_, 0);
  return (random_ >> 32) * count >> 32;
}

int LoadAdaptiveRouter::walk(int from, Target& to, int distance) {
  while (to.distances[from] > distance) {
    const std::span<const Edge> choices = ways(from, to);
    std::size_t port = choices.size() > 1 ? random_below(choices.size()) : 0;
    Edge best = choices[port];
    for (std::size_t compared = 1; compared < std::min(ports_compared, choices.size()); ++compared) {
      if (++port == choices.size()) port = 0;
      if (links_[index(choices[port].link)].load < links_[index(best.link)].load) best = choices[port];
    }
    walked_.push_back(best.link);
    from = best.next;
  }
  return from;
}

void LoadAdaptiveRouter::add_shortest_paths(int from, int to) {
  Target& end = target(to);
  const std::size_t ports = ways(from, end).size();
  const bool has_few = end.distances[from] == 1 || ports == 1;
  std::size_t port = random_below(ports);
  for (std::size_t nth = 0; nth < std::clamp(ports, has_few ? 2 : least_shortest_paths, most_shortest_paths); ++nth) {
    if (++port == ports) port = 0;
    const Edge first = end.nearer[end.slices[from].first + port];
    walked_.push_back(first.link);
    walk(first.next, end, 0);
    end_candidate();
    if (highest_load(candidate(nth), 1) <= full) return;
  }
}

/// A path that has come next to its waypoint is in that one's group, and turns towards its end.
void LoadAdaptiveRouter::add_detours(int from, int to) {
  for (int nth = 0; nth < detours_tried; ++nth) {
    Target& waypoint = target(waypoints_[random_below(waypoints_.size())]);
    if (waypoint.distances[from] <= 0) continue;
    walk(walk(from, waypoint, waypoint.distances[from] > 1 ? 1 : 0), target(to), 0);
    end_candidate();
  }
}

/// Squares count a busy link for more than several idle ones, and under an even load they favour the shortest path.
float LoadAdaptiveRouter::cost_of(std::span<const LinkId> path) const {
  float cost = 0;
  for (const LinkId id : path) {
    const float load = links_[index(id)].load + one_subflow * links_[index(id)].weight;
    cost += load * load;
  }
  return cost;
}

void LoadAdaptiveRouter::end_candidate() {
  starts_.push_back(walked_.size());
  costs_.push_back(cost_of(candidate(costs_.size())));
}

float LoadAdaptiveRouter::highest_load(std::span<const LinkId> path, float flows) const {
  float highest = 0;
  for (const LinkId id : path) highest = std::max(highest, links_[index(id)].load + flows * links_[index(id)].weight);
  return highest;
}

[[gnu::flatten]] Route LoadAdaptiveRouter::route(AdapterId from, AdapterId to) {
  const int first = numbers_[index(fabric_.switch_of(from))];
  const int last = numbers_[index(fabric_.switch_of(to))];
  Route route{.hops = {{Fabric::forward(fabric_.cable_of(from)), subflows}}, .cables = 2};
  if (first != last) {
    walked_.clear();
    costs_.clear();
    starts_.assign(1, 0);
    add_shortest_paths(first, last);
    const auto best = [this] { return static_cast<std::size_t>(std::ranges::min_element(costs_) - costs_.begin()); };
    if (!waypoints_.empty() && highest_load(candidate(best()), 1) > detour_load) add_detours(first, last);
    const std::span<const LinkId> whole = candidate(best());
    const int each = highest_load(whole, 1) <= full || highest_load(whole, 0) >= crowded_load ? subflows : 1;
    for (int placed = 0; placed < subflows; placed += each) {
      const std::size_t chosen = best();
      route.cables = std::max(route.cables, 2 + static_cast<int>(candidate(chosen).size()));
      for (const LinkId link : candidate(chosen)) {
        add_hop(route.hops, link, each);
        add_load(link, static_cast<float>(each) * one_subflow);
      }
      costs_[chosen] = cost_of(candidate(chosen));
    }
    for (const Hop hop : route.hops) add_load(hop.link, static_cast<float>(-hop.subflows) * one_subflow);
  }
  route.hops.push_back({Fabric::backward(fabric_.cable_of(to)), subflows});
  return route;
}

std::unique_ptr<Routing> idle_routes_of(std::unique_ptr<Routing> fixed) {
  return std::make_unique<IdleRoutes>(std::move(fixed));
}

}  // namespace collsim
