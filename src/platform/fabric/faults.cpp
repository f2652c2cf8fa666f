#include "platform/fabric/faults.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "core/text.hpp"
#include "platform/fabric/fabric.hpp"

namespace collsim {
namespace {

bool is_none(const FaultyParts& parts) { return parts == FaultyParts(0); }

/// The parts of one kind: all by name, and those that may be picked at random.
template <typename Id>
struct Parts {
  std::string_view noun;
  std::vector<std::pair<std::string, Id>> named;
  std::vector<std::size_t> candidates;

  [[nodiscard]] std::size_t find(std::string_view name) const {
    const std::vector<std::string_view> ends = split(name, '~');
    const std::string turned = ends.size() < 2 ? ""
                                               : fmt::format("{}~{}{}{}", ends[1], ends[0], ends.size() > 2 ? "~" : "",
                                                             ends.size() > 2 ? ends[2] : "");
    for (std::size_t nth = 0; nth < named.size(); ++nth) {
      if (named[nth].first == name || named[nth].first == turned) return nth;
    }
    throw InputError("there is no {} {}. They have names like {}; 'collsim topology --format csv' lists the cables",
                     noun, quote(name), named.back().first);
  }

  /// `place` starts any message about `wanted`.
  [[nodiscard]] std::vector<std::size_t> pick(const FaultyParts& wanted, const std::string& place,
                                              std::uint64_t seed) const {
    std::vector<std::size_t> places;
    if (const int* count = std::get_if<int>(&wanted)) {
      if (*count > std::ssize(candidates))
        throw InputError("{}: there are only {} to pick from, not {}", place, candidates.size(), *count);
      if (*count > 0) places = shuffled(candidates, seed);
      places.resize(*count);
    } else {
      for (const std::string& name : std::get<std::vector<std::string>>(wanted))
        places.push_back(flag_setting(place, name).as([this](std::string_view text) { return find(text); }));
    }
    return places;
  }
};

Parts<CableId> cables_of(const Fabric& fabric) {
  Parts<CableId> parts{"cable"};
  for (std::string& name : fabric.cable_names()) {
    const CableId cable = static_cast<CableId>(parts.named.size());
    if (fabric.joins_switches(cable)) parts.candidates.push_back(index(cable));
    parts.named.emplace_back(std::move(name), cable);
  }
  return parts;
}

/// Chance spares the switches with nodes, if there are others.
Parts<DeviceId> switches_of(const Fabric& fabric) {
  Parts<DeviceId> parts{"switch"};
  const std::vector<int> levels = fabric.distances_from_adapters();
  const bool has_spines = std::ranges::max(levels) > 1;
  for (const DeviceId device : fabric.switches()) {
    if (levels[index(device)] > 1 || !has_spines) parts.candidates.push_back(parts.named.size());
    parts.named.emplace_back(fabric.device(device).name, device);
  }
  return parts;
}

Parts<NodeId> nodes_of(const Fabric& fabric) {
  Parts<NodeId> parts{"node"};
  for (int node = 0; node < fabric.node_count(); ++node) {
    parts.candidates.push_back(node);
    parts.named.emplace_back(fabric.node(NodeId{node}).name, NodeId{node});
  }
  return parts;
}

std::vector<CableId> cables_at(const Fabric& fabric, DeviceId device) {
  std::vector<CableId> cables;
  for (const Fabric::Graph::edge_descriptor edge :
       boost::make_iterator_range(boost::out_edges(index(device), fabric.graph())))
    cables.push_back(fabric.graph()[edge]);
  return cables;
}

}  // namespace

bool FaultSpec::is_random() const {
  return std::ranges::any_of(
      all(), [](const FaultyParts& parts) { return std::holds_alternative<int>(parts) && !is_none(parts); });
}

bool FaultSpec::names_parts() const {
  return !std::ranges::all_of(all(), [](const FaultyParts& parts) { return std::holds_alternative<int>(parts); });
}

std::vector<std::string> apply_faults(const FaultSpec& faults, const Origins& origins, std::uint64_t seed,
                                      Fabric& fabric) {
  std::vector<std::string> done;
  if (std::ranges::all_of(faults.all(), is_none)) return done;
  const Parts<CableId> cables = cables_of(fabric);
  const Parts<DeviceId> switches = switches_of(fabric);
  const auto apply = [&](const auto& parts, const FaultyParts& wanted, std::string_view key, Purpose purpose,
                         const std::string& words, const auto& harm) {
    for (const std::size_t nth : parts.pick(wanted, origins.place_of(key), seed_for(seed, purpose))) {
      harm(parts.named[nth].second);
      done.push_back(parts.named[nth].first + words);
    }
  };
  const auto slow_down = [&](auto part) { fabric.slow_down(part, faults.speed); };
  const auto cut = [&](CableId cable) { fabric.cut(cable); };
  const std::string slow = fmt::format(" at {:g}%", 100 * faults.speed);

  apply(nodes_of(fabric), faults.slow_nodes, "faults.slow_nodes", Purpose::SlowNodes, slow, slow_down);
  apply(cables, faults.slow_cables, "faults.slow_cables", Purpose::SlowCables, slow, slow_down);
  apply(switches, faults.slow_switches, "faults.slow_switches", Purpose::SlowSwitches, slow,
        [&](DeviceId device) { std::ranges::for_each(cables_at(fabric, device), slow_down); });
  apply(cables, faults.dead_cables, "faults.dead_cables", Purpose::DeadCables, " dead", cut);
  apply(switches, faults.dead_switches, "faults.dead_switches", Purpose::DeadSwitches, " dead",
        [&](DeviceId device) { std::ranges::for_each(cables_at(fabric, device), cut); });
  return done;
}

}  // namespace collsim
