#include "platform/fabric/fabric_spec.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

struct LinkGeneration {
  std::string_view name;
  double lane_bits_per_second;
  int lanes = 4;
};

// Signalling rate times encoding: 8b/10b to QDR, 64b/66b to EDR. From EDR on, the advertised rate is the data rate.
// So it is for Ethernet and Omni-Path.
constexpr std::array<LinkGeneration, 16> generations{{{"100GbE", 25e9},
                                                      {"200GbE", 50e9},
                                                      {"400GbE", 100e9},
                                                      {"800GbE", 200e9},
                                                      {"OPA100", 25e9},
                                                      {"SDR", 2e9},
                                                      {"DDR", 4e9},
                                                      {"QDR", 8e9},
                                                      {"FDR10", 10e9},
                                                      {"FDR", 14.0625e9 * 64 / 66},
                                                      {"EDR", 25e9},
                                                      {"HDR", 50e9},
                                                      {"NDR", 100e9},
                                                      {"XDR", 200e9},
                                                      {.name = "HDR100", .lane_bits_per_second = 50e9, .lanes = 2},
                                                      {.name = "NDR200", .lane_bits_per_second = 100e9, .lanes = 2}}};
constexpr int lanes_per_port = 4;

/// The most ports that a switch can use at a ratio of ports down to ports up.
PortSplit split_by_ratio(double ratio, int radix) {
  const int up = std::max(1, static_cast<int>(std::floor(radix / (ratio + 1) + 1e-9)));
  return {std::min(radix - up, static_cast<int>(std::lround(up * ratio))), up};
}

}  // namespace

const std::vector<std::string>& topology_names() {
  static const std::vector<std::string> names{"fat-tree",  "single-switch", "dragonfly",  "torus",
                                              "hypercube", "imported",      "dragonfly+", "rail-optimized"};
  return names;
}

const std::vector<std::string>& routing_names() {
  static const std::vector<std::string> names{
      "auto", "d-mod-k", "min-hop", "dimension-order", "random", "adaptive", "tables", "load-adaptive", "ecmp"};
  return names;
}

std::string_view to_string(RoutingRule rule) { return routing_names()[index(rule)]; }

LinkType::LinkType(std::string_view name) : name_(name) {
  std::optional<int> lanes;
  if (const std::size_t times = name.find('x'); times > 0 && times <= 2 && to_integer(name.substr(0, times))) {
    lanes = parse_count(name.substr(0, times), 1, 12);
    name.remove_prefix(times + 1);
  } else if (!name.empty() && name.front() >= '0' && name.front() <= '9' && !lower_case(name).ends_with("gbe")) {
    rate_ = parse_rate(name);
    return;
  }
  const LinkGeneration& generation = generations[find_name(name, names_of(generations), "link")];
  generation_ = generation.name;
  per_port_ = lanes_per_port / generation.lanes;
  if (lanes && per_port_ > 1) throw InputError("{} always has {} lanes", generation.name, generation.lanes);
  rate_ = Rate(lanes.value_or(generation.lanes) * generation.lane_bits_per_second / 8);
}

LinkType LinkType::whole_port() const {
  return per_port_ > 1 ? LinkType(generation_.substr(0, generation_.find_first_of("0123456789"))) : *this;
}

bool LinkType::may_have_sharp() const {
  const auto find = [](std::string_view name) { return std::ranges::find(generations, name, &LinkGeneration::name); };
  return find(generation_) >= find("EDR");
}

std::optional<int> FabricSpec::node_count() const {
  return topology == Topology::Imported ? static_cast<int>(hosts.size()) : nodes;
}

PortSplit FabricSpec::split_at(std::size_t level) const {
  if (level >= oversubscription.size()) return {.down = radix / 2, .up = radix / 2};
  const PortSplit* given = std::get_if<PortSplit>(&oversubscription[level]);
  return given != nullptr ? *given : split_by_ratio(std::get<double>(oversubscription[level]), radix);
}

}  // namespace collsim
