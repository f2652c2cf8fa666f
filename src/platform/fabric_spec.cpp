#include "platform/fabric_spec.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"
#include "platform/transport.hpp"

namespace collsim {
namespace {

constexpr int max_radix = 4096;

struct LinkGeneration {
  std::string_view name;
  double lane_bits_a_second;
};

// Signalling rate times encoding: 8b/10b to QDR, 64b/66b to EDR. From EDR on, the advertised rate is the data rate.
constexpr std::array<LinkGeneration, 9> generations{{{"SDR", 2e9},
                                                     {"DDR", 4e9},
                                                     {"QDR", 8e9},
                                                     {"FDR10", 10e9},
                                                     {"FDR", 14.0625e9 * 64 / 66},
                                                     {"EDR", 25e9},
                                                     {"HDR", 50e9},
                                                     {"NDR", 100e9},
                                                     {"XDR", 200e9}}};

/// The most ports that a switch can use at a ratio of ports down to ports up.
PortSplit split_by_ratio(double ratio, int radix) {
  const int up = std::max(1, static_cast<int>(std::floor(radix / (ratio + 1) + 1e-9)));
  return {std::min(radix - up, static_cast<int>(std::lround(up * ratio))), up};
}

PortSplit parse_split(std::string_view text, int radix) {
  const std::vector<std::string_view> sides = split(text, ':');
  // "3:1" is how people write a ratio; nobody means a switch with one uplink.
  if (sides.size() == 2 && sides[1] != "1") {
    const PortSplit ports{parse_count(sides[0], 2, max_radix), parse_count(sides[1], 1, max_radix)};
    if (ports.down + ports.up > radix) {
      throw InputError("{} needs {} ports a switch, but fabric.radix is {}", quote(text), ports.down + ports.up, radix);
    }
    return ports;
  }
  const std::optional<double> ratio = sides.size() <= 2 ? to_real(sides[0]) : std::nullopt;
  if (!ratio || *ratio < 1 || *ratio > radix - 1) {
    throw InputError("{} is neither a ratio from 1 to {}, such as 3, nor ports down:up, such as 26:14", quote(text),
                     radix - 1);
  }
  return split_by_ratio(*ratio, radix);
}

const std::vector<std::string>& routing_names() {
  static const std::vector<std::string> names{"auto",   "d-mod-k",  "min-hop", "dimension-order",
                                              "random", "adaptive", "tables"};
  return names;
}

/// Reads the keys that only some topologies have, and refuses them elsewhere.
void read_shape(const Setting& section, FabricSpec& spec) {
  const auto only_for = [&](std::string_view key, bool applies, std::string_view whom) {
    const Setting* setting = section.find(key);
    if (setting != nullptr && !applies) setting->fail(fmt::format("this is only for {}", whom));
    return setting;
  };
  const bool is_imported = spec.topology == Topology::Imported;
  for (const std::string_view key : {"switches", "hosts", "cables", "tables"})
    only_for(key, is_imported, "an imported fabric");
  for (const std::string_view key : {"nodes", "radix", "oversubscription", "adapters"})
    only_for(key, !is_imported, "a generated fabric, not an imported one");
  if (is_imported) spec.nodes = static_cast<int>(section.at("hosts").items().size());
  if (const Setting* size = only_for("group_size", spec.topology == Topology::Dragonfly, "a dragonfly"))
    spec.group_size = size->as_count(1, max_radix);
  if (const Setting* shape = only_for("dimensions", spec.topology == Topology::Torus, "a torus")) {
    if (shape->kind == Setting::Kind::Text) spec.dimensions = shape->as_count(1, 8);
    for (const Setting& side : shape->children) spec.sides.push_back(side.as_count(1, max_radix));
  }
}

}  // namespace

std::string_view to_string(RoutingRule rule) { return routing_names()[index(rule)]; }

Rate parse_link(std::string_view text) {
  int lanes = 4;
  if (const std::size_t times = text.find('x'); times > 0 && times <= 2 && to_integer(text.substr(0, times))) {
    lanes = parse_count(text.substr(0, times), 1, 12);
    text.remove_prefix(times + 1);
  } else if (!text.empty() && text.front() >= '0' && text.front() <= '9') {
    return parse_rate(text);
  }
  return Rate(lanes * generations[find_name(text, names_of(generations), "link")].lane_bits_a_second / 8);
}

FabricSpec read_fabric_spec(const Setting& section) {
  section.allow_keys({"topology", "nodes", "radix", "oversubscription", "adapters", "routing", "link", "switch_latency",
                      "cable_latency", "dimensions", "group_size", "switches", "hosts", "cables", "tables",
                      "efficiency"});
  FabricSpec spec{.source = section};
  section.read("topology", spec.topology, [](std::string_view text) {
    return static_cast<Topology>(
        find_name(text, {"fat-tree", "single-switch", "dragonfly", "torus", "hypercube", "imported"}, "topology"));
  });
  section.read("routing", spec.routing, [](std::string_view text) {
    return same_name(text, "ecmp") ? RoutingRule::Random
                                   : static_cast<RoutingRule>(find_name(text, routing_names(), "routing"));
  });
  read_shape(section, spec);
  if (const Setting* adapters = section.find("adapters")) spec.adapters_a_node = adapters->as_count(1, 16);
  if (const Setting* nodes = section.find("nodes")) spec.nodes = nodes->as_count(1, max_nodes);
  if (const Setting* radix = section.find("radix")) spec.radix = radix->as_count(4, max_radix);
  if (const Setting* levels = section.find("oversubscription")) {
    for (const Setting* level : levels->items()) {
      spec.splits.push_back(level->as([&](std::string_view text) { return parse_split(text, spec.radix); }));
    }
  }
  spec.link_name = section.at("link").as_text();
  spec.link_rate = section.at("link").as(parse_link);
  section.read("efficiency", spec.efficiency, parse_efficiency);
  section.read("switch_latency", spec.switch_latency, parse_time);
  section.read("cable_latency", spec.cable_latency, parse_time);
  return spec;
}

}  // namespace collsim
