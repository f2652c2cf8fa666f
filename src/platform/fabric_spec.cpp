#include "platform/fabric_spec.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"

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

}  // namespace

Rate parse_link(std::string_view text) {
  if (!text.empty() && text.front() >= '0' && text.front() <= '9') return parse_rate(text);
  std::vector<std::string> names;
  names.reserve(generations.size());
  for (const LinkGeneration& generation : generations) names.emplace_back(generation.name);
  return Rate(4 * generations[find_name(text, names, "link")].lane_bits_a_second / 8);
}

FabricSpec read_fabric_spec(const Setting& section) {
  section.allow_keys({"topology", "nodes", "radix", "oversubscription", "link", "switch_latency", "cable_latency"});
  FabricSpec spec;
  section.read("topology", spec.topology, [](std::string_view text) {
    return static_cast<Topology>(find_name(text, {"fat-tree", "single-switch"}, "topology"));
  });
  if (const Setting* nodes = section.find("nodes")) spec.nodes = nodes->as_count(1, max_nodes);
  if (const Setting* radix = section.find("radix")) spec.radix = radix->as_count(4, max_radix);
  if (const Setting* levels = section.find("oversubscription")) {
    for (const Setting* level : levels->items()) {
      spec.splits.push_back(level->as([&](std::string_view text) { return parse_split(text, spec.radix); }));
    }
  }
  spec.link_name = section.at("link").as_text();
  spec.link_rate = section.at("link").as(parse_link);
  section.read("switch_latency", spec.switch_latency, parse_time);
  section.read("cable_latency", spec.cable_latency, parse_time);
  return spec;
}

}  // namespace collsim
