#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/units.hpp"

namespace collsim {

inline constexpr int max_nodes = 1 << 20;
inline constexpr int max_radix = 4096;
inline constexpr int most_queue_pairs = 128;

enum class Topology : std::uint8_t {
  FatTree,
  SingleSwitch,
  Dragonfly,
  Torus,
  Hypercube,
  Imported,
  DragonflyPlus,
  RailOptimized
};
enum class RoutingRule : std::uint8_t {
  Auto,
  DModK,
  MinHop,
  DimensionOrder,
  Random,
  Adaptive,
  Tables,
  LoadAdaptive,
  Ecmp
};

[[nodiscard]] const std::vector<std::string>& topology_names();
[[nodiscard]] const std::vector<std::string>& routing_names();
[[nodiscard]] std::string_view to_string(RoutingRule rule);

/// How a switch divides its ports between the level below and the level above.
struct PortSplit {
  int down = 0;
  int up = 0;
};

/// Of one level of switches: a ratio of ports down to ports up, or the ports themselves.
using Oversubscription = std::variant<double, PortSplit>;

/// A link, as in `FDR` (four lanes), `1xSDR`, `HDR100` (half a switch port) or `400GbE`, or a rate with its unit.
class LinkType {
 public:
  LinkType() = default;
  /// Throws InputError.
  explicit LinkType(std::string_view name);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// After encoding.
  [[nodiscard]] Rate rate() const { return rate_; }
  /// How many such links share a switch port.
  [[nodiscard]] int per_port() const { return per_port_; }
  /// Of a cable between switches, which takes a whole port.
  [[nodiscard]] Rate port_rate() const { return rate_ * static_cast<double>(per_port_); }
  /// HDR for HDR100, and any link that is not split itself.
  [[nodiscard]] LinkType whole_port() const;
  /// Switches have had it since EDR. A plain rate may be of any generation.
  [[nodiscard]] bool may_have_sharp() const;
  [[nodiscard]] bool is_ethernet() const { return generation_.ends_with("GbE"); }
  /// Of one generation and width, however it is spelt.
  [[nodiscard]] bool is_same_as(const LinkType& other) const {
    return generation_ == other.generation_ && rate_ == other.rate_;
  }

 private:
  std::string name_;
  /// Empty for a plain rate.
  std::string_view generation_;
  Rate rate_;
  int per_port_ = 1;
};

/// Reduction in the switches.
struct SharpSpec {
  bool is_on = false;
  /// What each level of switches adds, on the way up and again on the way down.
  Seconds latency{400e-9};
  /// Absent: data of any size.
  std::optional<Bytes> below;

  /// The switches take what is smaller than this.
  [[nodiscard]] Bytes limit() const {
    return is_on ? below.value_or(Bytes(std::numeric_limits<std::int64_t>::max())) : no_bytes;
  }
};

/// Of a torus: the switches along each dimension, or only how many dimensions there are.
using TorusShape = std::variant<int, std::vector<int>>;

/// A cable of an imported fabric, from a host or a switch to a switch.
struct ListedCable {
  std::string from;
  std::string to;
  /// Absent: the fabric's.
  std::optional<LinkType> link;
};

/// At the two ends of a cable.
struct PortNumbers {
  int from = 0;
  int to = 0;
};

/// For each switch by name, and each adapter: the number of the cable to leave by.
using ListedTables = std::map<std::string, std::vector<std::optional<int>>>;

/// The `fabric` section of a platform: what to build, not yet built.
struct FabricSpec {
  Topology topology = Topology::FatTree;
  /// Of a generated fabric. Absent: as many as the job needs.
  std::optional<int> nodes;
  int radix = 36;
  /// For the leaves, then each level above; further levels are split evenly.
  std::vector<Oversubscription> oversubscription;
  int adapters_per_node = 1;
  RoutingRule routing = RoutingRule::Auto;
  /// Of each connection, under ECMP.
  int queue_pairs = 1;
  TorusShape dimensions = 3;
  /// Of a dragonfly: switches in a group, and of a dragonfly+: leaves. Absent: a balanced one.
  std::optional<int> group_size;
  LinkType link;
  /// The share of its data rate that a cable between switches achieves.
  double efficiency = 1;
  /// Whether a full buffer stops all that comes in by its cable. Otherwise messages share links max-min fairly.
  bool spreads_congestion = false;
  Seconds switch_latency;
  Seconds cable_latency;
  SharpSpec sharp;
  // Of an imported fabric.
  std::vector<std::string> switches;
  std::vector<std::string> hosts;
  std::vector<ListedCable> cables;
  ListedTables tables;
  /// Of each cable; empty if they are not known.
  std::vector<PortNumbers> ports;

  /// Absent: as many as the job needs.
  [[nodiscard]] std::optional<int> node_count() const;
  /// Level 0 is the leaves.
  [[nodiscard]] PortSplit split_at(std::size_t level) const;
  [[nodiscard]] int adapters_per_leaf() const { return split_at(0).down * link.per_port(); }
  [[nodiscard]] bool is_fat_tree() const {
    return topology == Topology::FatTree || topology == Topology::RailOptimized;
  }
  [[nodiscard]] bool is_dragonfly() const {
    return topology == Topology::Dragonfly || topology == Topology::DragonflyPlus;
  }
  /// Dragonflies do by default: they are sold with adaptive routing, since their shortest paths are few.
  [[nodiscard]] bool routes_by_load() const {
    return routing == RoutingRule::LoadAdaptive || (routing == RoutingRule::Auto && is_dragonfly());
  }
  /// Ethernet switches do by default.
  [[nodiscard]] bool routes_by_hash() const {
    return routing == RoutingRule::Ecmp || (routing == RoutingRule::Auto && link.is_ethernet() && !is_dragonfly());
  }
  /// Whose adapters of one number share a leaf.
  [[nodiscard]] int nodes_per_leaf() const {
    return topology == Topology::RailOptimized ? adapters_per_leaf()
                                               : std::max(1, adapters_per_leaf() / adapters_per_node);
  }
};

}  // namespace collsim
