#include "platform/routing/routing.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/random.hpp"

namespace collsim {
namespace {

/// Distances take 4 bytes for each device and switch with nodes, and min-hop's tables as many for each switch and
/// adapter.
constexpr std::int64_t most_table_entries = std::int64_t{1} << 27;
/// Enough for an uneven number of ports to get nearly even shares.
constexpr int least_subflows = 120;

/// Which links of a switch lead nearer to a destination.
class ShortestWays {
 public:
  explicit ShortestWays(const Fabric& fabric)
      : fabric_(fabric), links_(fabric.device_count()), distances_(fabric.device_count()) {
    if (!fits_routing_tables(fabric)) {
      throw InputError(
          "{} switches and {} adapters are too many for routing by shortest paths, or around faults; only d-mod-k "
          "needs no tables",
          fabric.switch_count(), fabric.adapter_count());
    }
    for (const DeviceId device : fabric.switches()) links_[index(device)] = fabric.links_to_switches(device);
    for (int adapter = 0; adapter < fabric.adapter_count(); ++adapter) {
      const DeviceId leaf = fabric.switch_of(AdapterId{adapter});
      if (distances_[index(leaf)].empty()) distances_[index(leaf)] = fabric.distances_from({leaf});
    }
  }

  /// Empty at the destination's own switch, and where there is no way.
  [[nodiscard]] std::vector<LinkId> towards(DeviceId from, AdapterId to) const {
    const std::vector<int>& distances = distances_[index(fabric_.switch_of(to))];
    std::vector<LinkId> nearer;
    for (const LinkId link : links_[index(from)]) {
      if (distances[index(fabric_.end_of(link))] < distances[index(from)]) nearer.push_back(link);
    }
    return nearer;
  }

 private:
  const Fabric& fabric_;
  std::vector<std::vector<LinkId>> links_;
  std::vector<std::vector<int>> distances_;
};

/// Follows one link from each switch, as `next_link` says.
template <typename NextLink>
Route walk(const Fabric& fabric, AdapterId from, AdapterId to, NextLink next_link) {
  Hops hops{Hop{Fabric::forward(fabric.cable_of(from))}};
  for (DeviceId here = fabric.switch_of(from); here != fabric.switch_of(to); here = fabric.end_of(hops.back().link)) {
    hops.push_back({next_link(here)});
    if (hops.back().link == no_link || std::ssize(hops) > fabric.switch_count()) {
      throw InputError(
          "switch {} has no route to {}, or one that loops. If the forwarding tables are at fault, use --set "
          "fabric.routing=min-hop",
          fabric.device(here).name, fabric.device(fabric.cable(fabric.cable_of(to)).first).name);
    }
  }
  hops.push_back({Fabric::backward(fabric.cable_of(to))});
  const int cables = static_cast<int>(hops.size());
  return {std::move(hops), cables};
}

class ByTables final : public Routing {
 public:
  ByTables(const Fabric& fabric, ForwardingTables tables) : fabric_(fabric), tables_(std::move(tables)) {}

  [[nodiscard]] Route route(AdapterId from, AdapterId to) const override {
    return walk(fabric_, from, to, [&](DeviceId here) {
      return tables_[index(here)].empty() ? no_link : tables_[index(here)][index(to)];
    });
  }

 private:
  const Fabric& fabric_;
  ForwardingTables tables_;
};

ForwardingTables min_hop_tables(const Fabric& fabric) {
  const ShortestWays ways(fabric);
  ForwardingTables tables(fabric.device_count());
  std::vector<int> destinations(2 * static_cast<std::size_t>(fabric.cable_count()));
  for (const DeviceId device : fabric.switches()) {
    std::vector<LinkId> choices;
    for (int number = 0; number < fabric.adapter_count(); ++number) {
      const AdapterId adapter{number};
      if (number == 0 || fabric.switch_of(adapter) != fabric.switch_of(AdapterId{number - 1}))
        choices = ways.towards(device, adapter);
      const LinkId chosen = choices.empty()
                                ? no_link
                                : std::ranges::min(choices, {}, [&](LinkId link) { return destinations[index(link)]; });
      if (chosen != no_link) ++destinations[index(chosen)];
      tables[index(device)].push_back(chosen);
    }
  }
  return tables;
}

/// The first of the shortest ways at each switch, whose parallel cables the destinations take in turn.
class FirstWay final : public Routing {
 public:
  explicit FirstWay(const Fabric& fabric) : fabric_(fabric), ways_(fabric) {}

  [[nodiscard]] Route route(AdapterId from, AdapterId to) const override {
    return walk(fabric_, from, to, [&](DeviceId here) {
      std::vector<LinkId> choices = ways_.towards(here, to);
      if (choices.empty()) return no_link;
      std::erase_if(choices, [this, next = fabric_.end_of(choices.front())](LinkId link) {
        return fabric_.end_of(link) != next;
      });
      return choices[index(to) % choices.size()];
    });
  }

 private:
  const Fabric& fabric_;
  ShortestWays ways_;
};

/// Each switch draws one of its shortest ways for each queue pair. Those carry equal parts of a message.
class ByHash final : public Routing {
 public:
  ByHash(const Fabric& fabric, std::uint64_t seed, int queue_pairs)
      : fabric_(fabric), ways_(fabric), seed_(seed), queue_pairs_(queue_pairs) {}

  [[nodiscard]] int subflows() const override { return queue_pairs_; }
  [[nodiscard]] Route route(AdapterId from, AdapterId to) const override {
    Route all;
    std::uint64_t hash = mix(mix(seed_, index(from)), index(to));
    for (int nth = 0; nth < queue_pairs_; ++nth, hash = mix(hash, nth)) {
      const Route own = walk(fabric_, from, to, [&](DeviceId here) {
        const std::vector<LinkId> choices = ways_.towards(here, to);
        return choices.empty() ? no_link : choices[mix(hash, index(here)) % choices.size()];
      });
      if (nth == 0) all = own;
      for (const Hop hop : nth > 0 ? own.hops : Hops()) {
        Hop* shared = std::ranges::find(all.hops, hop.link, &Hop::link);
        if (shared != all.hops.end()) {
          ++shared->subflows;
        } else {
          all.hops.insert(all.hops.end() - 1, hop);
        }
      }
    }
    return all;
  }

 private:
  const Fabric& fabric_;
  ShortestWays ways_;
  std::uint64_t seed_;
  int queue_pairs_;
};

/// Each switch deals the subflows that reach it over its shortest ways. SimGrid only has whole weights on links, which
/// is why a message is a number of subflows and not a fluid.
class EvenSpread final : public Routing {
 public:
  EvenSpread(const Fabric& fabric, int subflows) : fabric_(fabric), ways_(fabric), subflows_(subflows) {}

  [[nodiscard]] int subflows() const override { return subflows_; }
  [[nodiscard]] Route route(AdapterId from, AdapterId to) const override {
    Route route{{{Fabric::forward(fabric_.cable_of(from)), subflows_}}, 2};
    for (std::map<DeviceId, int> reached{{fabric_.switch_of(from), subflows_}};
         !reached.empty() && !reached.contains(fabric_.switch_of(to)); ++route.cables) {
      std::map<DeviceId, int> further;
      for (const auto& [here, arrived] : reached) {
        const std::vector<LinkId> choices = ways_.towards(here, to);
        const int count = static_cast<int>(choices.size());
        // Which ways get the remainder differs from pair to pair.
        const int turn = static_cast<int>(mix(mix(index(from), index(to) << 32), index(here)) % std::max(1, count));
        for (int nth = 0; nth < count; ++nth) {
          const int share = arrived / count + ((nth + turn) % count < arrived % count ? 1 : 0);
          if (share == 0) continue;
          route.hops.push_back({choices[nth], share});
          further[fabric_.end_of(choices[nth])] += share;
        }
      }
      reached = std::move(further);
    }
    route.hops.push_back({Fabric::backward(fabric_.cable_of(to)), subflows_});
    return route;
  }

 private:
  const Fabric& fabric_;
  ShortestWays ways_;
  int subflows_;
};

class Rerouted final : public Routing {
 public:
  Rerouted(const Fabric& fabric, std::unique_ptr<Routing> usual)
      : fabric_(fabric), usual_(std::move(usual)), detours_(fabric, min_hop_tables(fabric)) {}

  [[nodiscard]] Route route(AdapterId from, AdapterId to) const override {
    const Route usual = usual_->route(from, to);
    const bool is_cut =
        std::ranges::any_of(usual.hops, [this](Hop hop) { return fabric_.cable(Fabric::cable_of(hop.link)).is_dead; });
    return is_cut ? detours_.route(from, to) : usual;
  }

 private:
  const Fabric& fabric_;
  std::unique_ptr<Routing> usual_;
  ByTables detours_;
};

}  // namespace

bool fits_routing_tables(const Fabric& fabric) {
  return std::int64_t{fabric.switch_count()} * fabric.device_count() <= most_table_entries;
}

std::unique_ptr<Routing> shortest_path_routing(const Fabric& fabric, RoutingRule rule, std::uint64_t seed,
                                               int parallel_paths) {
  switch (rule) {
    case RoutingRule::DimensionOrder: return std::make_unique<FirstWay>(fabric);
    case RoutingRule::Random: return hashed_routing(fabric, seed, 1);
    case RoutingRule::Adaptive:
      return std::make_unique<EvenSpread>(fabric, parallel_paths * divide_up(least_subflows, parallel_paths));
    default: return table_routing(fabric, min_hop_tables(fabric));
  }
}

std::unique_ptr<Routing> hashed_routing(const Fabric& fabric, std::uint64_t seed, int queue_pairs) {
  return std::make_unique<ByHash>(fabric, seed_for(seed, Purpose::Routing), queue_pairs);
}

std::unique_ptr<Routing> table_routing(const Fabric& fabric, ForwardingTables tables) {
  return std::make_unique<ByTables>(fabric, std::move(tables));
}

std::unique_ptr<Routing> around_dead_cables(const Fabric& fabric, std::unique_ptr<Routing> usual) {
  return std::make_unique<Rerouted>(fabric, std::move(usual));
}

}  // namespace collsim
