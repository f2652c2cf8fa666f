#include "analysis/locate/pair_plan.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "core/text.hpp"
#include "platform/fabric/network.hpp"
#include "platform/placement/host_nodes.hpp"

namespace collsim {
namespace {

/// With 3% of noise, so many tests show a cable at 80% of its speed, although a ping-pong may cross it one way only.
constexpr int wanted_tests = 24;
constexpr int fewest_rounds = 12;
constexpr int most_rounds = 64;
/// One in so many rounds stays inside the leaves, which tells a leaf and its nodes from its uplinks.
constexpr int local_round_period = 8;
constexpr std::size_t routes_kept = 32;
constexpr std::size_t partners_tried = 16;
/// Without routes, a host is paired with its neighbours up to this distance, since those are most likely on its leaf.
constexpr int farthest_neighbour = 3;

std::vector<std::vector<HostPair>> rounds_of_neighbours(int hosts) {
  std::vector<std::vector<HostPair>> rounds;
  for (int distance = 1; distance <= farthest_neighbour; ++distance) {
    for (const int parity : {0, 1}) {
      std::vector<HostPair> round;
      for (int host = 0; host + distance < hosts; ++host) {
        if (host / distance % 2 == parity) round.push_back({host, host + distance});
      }
      if (!round.empty()) rounds.push_back(std::move(round));
    }
  }
  return rounds;
}

/// Fills each round greedily: first with pairs for the cables that have had the fewest tests, then at random.
class RoundPlanner {
 public:
  RoundPlanner(const Wiring& wiring, const Monitor& monitor)
      : wiring_(wiring),
        machine_(*wiring.machine()),
        seed_(seed_for(machine_.platform().seed, Purpose::Pairings)),
        all_hosts_(wiring.host_count()),
        routes_(wiring.parts().size()),
        tests_(wiring.parts().size()) {
    std::iota(all_hosts_.begin(), all_hosts_.end(), 0);
    for (const int host : all_hosts_) leaves_[leaf_of(host)].push_back(host);
    // A switch forwards by the target alone, so one source stands for its leaf.
    std::vector<std::size_t> seen(routes_.size());
    for (const auto& [leaf, hosts] : leaves_) {
      monitor.throw_if_cancelled();
      for (const int target : all_hosts_) {
        if (leaf_of(target) == leaf) continue;
        for (const PartUse& use : wiring_.path({hosts.front(), target}).uses) {
          if (use.times.there > 0 && wiring_.parts()[use.part].kind == Part::Kind::Cable)
            keep_sample(routes_[use.part], ++seen[use.part], {hosts.front(), target});
        }
      }
    }
  }

  std::vector<std::vector<HostPair>> plan() {
    std::vector<std::vector<HostPair>> rounds;
    while (std::ssize(rounds) < fewest_rounds || (std::ssize(rounds) < most_rounds && !needy_cables().empty())) {
      is_busy_.assign(all_hosts_.size(), false);
      loads_.assign(machine_.link_count(), 0);
      if (rounds.size() % local_round_period != 1) {
        for (const int cable : needy_cables()) add_pair_across(cable);
        pair_up(all_hosts_);
      }
      for (const auto& [leaf, hosts] : leaves_) pair_up(hosts);
      pair_up(all_hosts_);
      rounds.push_back(std::exchange(round_, {}));
    }
    return rounds;
  }

 private:
  [[nodiscard]] DeviceId leaf_of(int host) const {
    return machine_.network().fabric.switch_of(machine_.adapter_of(Rank{host}));
  }
  std::uint64_t draw() { return seed_ = mix(seed_, 0); }

  /// Reservoir sampling.
  void keep_sample(std::vector<HostPair>& sample, std::size_t seen, HostPair pair) {
    if (sample.size() < routes_kept) {
      sample.push_back(pair);
    } else if (const std::size_t place = draw() % seen; place < routes_kept) {
      sample[place] = pair;
    }
  }

  [[nodiscard]] std::vector<int> needy_cables() const {
    std::vector<int> cables;
    for (int part = 0; part < std::ssize(routes_); ++part) {
      if (!routes_[part].empty() && tests_[part] < wanted_tests) cables.push_back(part);
    }
    std::ranges::stable_sort(cables, {}, [&](int part) { return tests_[part]; });
    return cables;
  }

  bool try_to_add(HostPair pair) {
    if (is_busy_[pair.source] || is_busy_[pair.target]) return false;
    Hops hops = machine_.path(Rank{pair.source}, Rank{pair.target}).hops;
    std::ranges::copy(machine_.path(Rank{pair.target}, Rank{pair.source}).hops, std::back_inserter(hops));
    if (std::ranges::any_of(hops,
                            [&](Hop hop) { return loads_[index(hop.link)] + hop.subflows > machine_.subflows(); }))
      return false;
    for (const Hop hop : hops) loads_[index(hop.link)] += hop.subflows;
    for (const PartUse& use : wiring_.path(pair).uses) ++tests_[use.part];
    is_busy_[pair.source] = is_busy_[pair.target] = true;
    round_.push_back(pair);
    return true;
  }

  void add_pair_across(int cable) {
    for (const HostPair route : shuffled(routes_[cable], draw())) {
      if (is_busy_[route.target]) continue;
      const std::vector<int>& sources = leaves_.at(leaf_of(route.source));
      const std::size_t start = draw() % sources.size();
      for (std::size_t nth = 0; nth < std::min(sources.size(), partners_tried); ++nth) {
        if (try_to_add({sources[(start + nth) % sources.size()], route.target})) return;
      }
    }
  }

  void pair_up(std::vector<int> hosts) {
    std::erase_if(hosts, [&](int host) { return is_busy_[host]; });
    hosts = shuffled(std::move(hosts), draw());
    for (std::size_t first = 0; first < hosts.size(); ++first) {
      for (std::size_t second = first + 1; second < std::min(hosts.size(), first + 1 + partners_tried); ++second)
        try_to_add({hosts[first], hosts[second]});
    }
  }

  const Wiring& wiring_;
  const Machine& machine_;
  std::uint64_t seed_;
  std::vector<int> all_hosts_;
  std::map<DeviceId, std::vector<int>> leaves_;
  /// For each part that is a cable: some pairs whose way there crosses it.
  std::vector<std::vector<HostPair>> routes_;
  /// For each part, so far.
  std::vector<int> tests_;
  // Of the round being filled.
  std::vector<HostPair> round_;
  std::vector<bool> is_busy_;
  std::vector<int> loads_;
};

std::vector<std::string> hosts_to_plan(const Platform& platform, std::optional<int> nodes, bool& is_by_position) {
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  for (const HostSlots& host : platform.placement.hosts) {
    if (seen.insert(host.name).second) hosts.push_back(host.name);
  }
  if (hosts.empty()) {
    for (const NodeId node : compute_nodes(platform)) hosts.push_back(platform.fabric.hosts[index(node)]);
  }
  if (nodes && !hosts.empty())
    throw InputError("--nodes cannot be used where the hosts have names; pick them with --hosts");
  is_by_position = hosts.empty();
  if (is_by_position && !nodes && !platform.fabric.nodes)
    throw InputError("say which nodes to test: give --nodes N, --hosts LIST, or a --platform with your fabric");
  for (int node = 0; is_by_position && node < nodes.value_or(platform.fabric.nodes.value_or(0)); ++node)
    hosts.push_back(fmt::format("node{}", node));
  if (std::ssize(hosts) < fewest_paired_hosts || std::ssize(hosts) > most_paired_hosts)
    throw InputError("a plan takes from {} to {} hosts, not {}", fewest_paired_hosts, most_paired_hosts, hosts.size());
  for (const std::string& host : hosts) {
    if (shell_word(host) != host || host.find_first_of(",=") != std::string::npos)
      throw InputError("{} is not a valid Slurm node name; give the nodes with --hosts", quote(host));
  }
  return hosts;
}

}  // namespace

PairPlan plan_pairs(const Platform& platform, bool uses_routes, std::optional<int> nodes, const Monitor& monitor) {
  PairPlan plan;
  plan.hosts = hosts_to_plan(platform, nodes, plan.is_by_position);
  const Wiring wiring = uses_routes ? Wiring(plan.hosts, platform, plan.is_by_position) : Wiring(plan.hosts);
  plan.rounds = uses_routes ? RoundPlanner(wiring, monitor).plan() : rounds_of_neighbours(wiring.host_count());
  plan.notes = wiring.notes();
  if (!plan.is_by_position && platform.placement.hosts.empty())
    plan.notes.emplace_back(
        "The plan has every host of the fabric but its service hosts. If others are not Slurm nodes, list those that "
        "are with --hosts.");
  std::vector<PairRun> pairs;
  for (const std::vector<HostPair>& round : plan.rounds) {
    for (const HostPair pair : round) pairs.push_back({.hosts = pair});
  }
  plan.coverage = coverage_of(wiring, pairs);
  return plan;
}

}  // namespace collsim
