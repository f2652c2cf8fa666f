#include "analysis/locate/wiring.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "core/random.hpp"
#include "core/text.hpp"
#include "platform/fabric/network.hpp"
#include "platform/placement/host_nodes.hpp"

namespace collsim {
namespace {

/// A part of which one pair needs less than this share would hide even the loss of three lanes in four.
constexpr float least_telling_share = 0.25F;

/// For each cable, its ports at the first and the second end; empty if they are not known. A generated switch has its
/// nodes on the first ports.
std::vector<PortNumbers> ports_of(const FabricSpec& spec, const Fabric& fabric) {
  if (spec.topology == Topology::Imported) return spec.ports;
  std::vector<PortNumbers> ports(fabric.cable_count());
  std::vector<int> taken(fabric.device_count());
  for (const bool between_switches : {false, true}) {
    for (int number = 0; number < fabric.cable_count(); ++number) {
      const Cable& cable = fabric.cable(CableId{number});
      if (fabric.joins_switches(CableId{number}) == between_switches)
        ports[number] = {++taken[index(cable.first)], ++taken[index(cable.second)]};
    }
  }
  return ports;
}

}  // namespace

std::string_view to_string(Part::Kind kind) {
  return std::array<std::string_view, 4>{"node", "cable", "switch", "adapter"}[index(kind)];
}

Wiring::Wiring(const std::vector<std::string>& hosts, const std::vector<std::string>& rails)
    : host_count_(static_cast<int>(hosts.size())) {
  parts_.reserve(hosts.size());
  for (const std::string& host : hosts) parts_.push_back({.kind = Part::Kind::Node, .name = host});
  for (const std::string& rail : rails.size() > 1 ? rails : std::vector<std::string>()) {
    for (const std::string& host : hosts)
      parts_.push_back({.kind = Part::Kind::Adapter, .name = fmt::format("{}:{}", host, rail)});
    parts_.push_back({.kind = Part::Kind::Switch, .name = "rail " + rail});
  }
}

Wiring::Wiring(const std::vector<std::string>& hosts, Platform platform, bool are_in_order) : Wiring(hosts) {
  const FabricSpec& spec = platform.fabric;
  const bool is_by_position = spec.topology != Topology::Imported && (are_in_order || spec.nodes == host_count_);
  platform.placement = {};
  for (int host = 0; host < host_count_; ++host)
    platform.placement.hosts.push_back({is_by_position ? std::to_string(host) : hosts[host]});
  machine_ = std::make_shared<const Machine>(std::make_shared<const Platform>(std::move(platform)),
                                             Layout{.ranks = host_count_}, LibraryTransport());
  add_fabric_parts();
}

void Wiring::add_fabric_parts() {
  const Fabric& fabric = machine_->network().fabric;
  const std::vector<PortNumbers> ports = ports_of(machine_->platform().fabric, fabric);
  const auto end_of = [&](CableId cable, bool is_first) {
    const std::string& name = fabric.device(is_first ? fabric.cable(cable).first : fabric.cable(cable).second).name;
    if (ports.empty()) return name;
    return fmt::format("port {} of {}", is_first ? ports[index(cable)].from : ports[index(cable)].to, name);
  };
  part_of_cable_.assign(fabric.cable_count(), -1);
  std::vector<bool> is_paired(fabric.node_count());
  for (int host = 0; host < host_count_; ++host) {
    const CableId cable = fabric.cable_of(machine_->adapter_of(Rank{host}));
    part_of_cable_[index(cable)] = host;
    parts_[host].place = end_of(cable, false);
    is_paired[index(machine_->placement().node_of(Rank{host}))] = true;
  }
  const std::vector<std::string> names = fabric.cable_names();
  for (int number = 0; number < fabric.cable_count(); ++number) {
    const CableId cable{number};
    const Device& first = fabric.device(fabric.cable(cable).first);
    // The further adapters of the hosts are parts too, so that they count as not covered.
    if (part_of_cable_[number] >= 0 || fabric.cable(cable).is_dead ||
        (!first.is_switch && !is_paired[index(first.node)]))
      continue;
    part_of_cable_[number] = static_cast<int>(parts_.size());
    parts_.push_back({.kind = Part::Kind::Cable,
                      .name = names[number],
                      .place = (first.is_switch ? end_of(cable, true) : first.name) + " to " + end_of(cable, false)});
  }
  part_of_device_.assign(fabric.device_count(), -1);
  for (const DeviceId device : fabric.switches()) {
    part_of_device_[index(device)] = static_cast<int>(parts_.size());
    for (const LinkId link : fabric.links_to_switches(device))
      parts_[part_of_cable_[index(Fabric::cable_of(link))]].switches.push_back(part_of_device_[index(device)]);
    parts_.push_back({.kind = Part::Kind::Switch, .name = fabric.device(device).name});
  }
}

void Wiring::add_direction(HostPair pair, float ByteTimes::* direction, PairPath& path) const {
  const Machine& machine = *machine_;
  const Fabric& fabric = machine.network().fabric;
  const Route route =
      machine.network().routing->route(machine.adapter_of(Rank{pair.source}), machine.adapter_of(Rank{pair.target}));
  const auto time_on = [&](Hop hop) {
    return static_cast<float>(1e9 * hop.subflows / machine.network().routing->subflows() /
                              machine.capacity(hop.link).value());
  };
  path.bottleneck.*direction = time_on(std::ranges::max(route.hops, {}, time_on));
  path.switches = route.cables - 1;
  for (const Hop hop : route.hops) {
    const float time = time_on(hop);
    if (time < least_telling_share * path.bottleneck.*direction) continue;
    const CableId id = Fabric::cable_of(hop.link);
    for (const int part : {part_of_cable_[index(id)], part_of_device_[index(fabric.cable(id).first)],
                           part_of_device_[index(fabric.cable(id).second)]}) {
      if (part < 0) continue;
      const std::vector<PartUse>::iterator found = std::ranges::find(path.uses, part, &PartUse::part);
      PartUse& use = found != path.uses.end() ? *found : path.uses.emplace_back(PartUse{.part = part});
      use.times.*direction = std::max(use.times.*direction, time);
    }
  }
}

std::vector<std::string> Wiring::notes() const {
  if (!machine_ && std::ssize(parts_) > host_count_)
    return {"Runs on several rails are checked for nodes and adapters, and not for the cables between switches."};
  if (!machine_)
    return {"Only nodes are checked. Give --platform with your fabric to check its cables and switches too."};
  const Machine& machine = *machine_;
  const FabricSpec& spec = machine.platform().fabric;
  const RoutingRule rule = machine.network().rule;
  std::vector<std::string> notes;
  if (spec.topology != Topology::Imported) {
    notes.emplace_back(
        "The fabric is generated, so its routes, switch names and ports may not match yours. Import yours with "
        "'collsim topology --import FILE --tables FILE'.");
  } else if (rule != RoutingRule::Tables) {
    notes.push_back(
        fmt::format("The routes are assumed to be {}. If the subnet manager's differ, cables will be missed or "
                    "misnamed: import its tables with 'collsim topology --tables'.",
                    to_string(rule)));
  }
  if (spec.topology == Topology::Imported && spec.ports.empty())
    notes.emplace_back("The platform has no port numbers. An import of ibnetdiscover or iblinkinfo adds them.");
  if (rule == RoutingRule::Adaptive)
    notes.emplace_back("Adaptive routes spread a pair over many cables, which hides a slow one.");
  if (machine.network().fabric.adapter_count() > machine.network().fabric.node_count())
    notes.emplace_back("Each pair is assumed to use the first adapter of each node.");
  if (const std::optional<std::string> note = note_on_hosts(machine.platform())) notes.push_back(*note);
  return notes;
}

PairPath Wiring::path(HostPair pair, int rail) const {
  PairPath path;
  if (!machine_) {
    path.uses = {{pair.source, {1, 1}}, {pair.target, {1, 1}}};
    if (rail < 0 || std::ssize(parts_) == host_count_) return path;
    const int first = host_count_ + rail * (host_count_ + 1);
    for (const int place : {pair.source, pair.target, host_count_}) path.uses.push_back({first + place, {1, 1}});
    return path;
  }
  add_direction({pair.target, pair.source}, &ByteTimes::back, path);
  add_direction(pair, &ByteTimes::there, path);
  return path;
}

Coverage coverage_of(const Wiring& wiring, const std::vector<PairRun>& runs) {
  constexpr float fully_used = 0.75F;
  const std::vector<Part>& parts = wiring.parts();
  // A digest of each part's pairs and directions, and the largest share of it that any of them needs.
  std::vector<std::uint64_t> digests(parts.size());
  std::vector<float> shares(parts.size());
  for (std::size_t nth = 0; nth < runs.size(); ++nth) {
    const PairPath path = wiring.path(runs[nth].hosts, runs[nth].rail);
    for (const auto& [part, times] : path.uses) {
      digests[part] = mix(digests[part], 4 * nth + (times.there > 0 ? 2 : 0) + (times.back > 0 ? 1 : 0));
      shares[part] = std::max({shares[part], times.there / path.bottleneck.there, times.back / path.bottleneck.back});
    }
  }
  Coverage coverage;
  std::map<std::uint64_t, std::size_t> group_of;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const bool is_cable = parts[part].kind == Part::Kind::Cable;
    coverage.cables += is_cable ? 1 : 0;
    if (shares[part] == 0) {
      coverage.not_covered.push_back(parts[part]);
      continue;
    }
    if (shares[part] < fully_used) coverage.with_spare_capacity.push_back(parts[part]);
    const auto [group, is_new] = group_of.try_emplace(digests[part], coverage.inseparable.size());
    (is_new ? coverage.inseparable.emplace_back() : coverage.inseparable[group->second]).push_back(parts[part]);
  }
  std::erase_if(coverage.inseparable, [](const std::vector<Part>& group) { return group.size() == 1; });
  return coverage;
}

}  // namespace collsim
