#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/setting.hpp"
#include "platform/fabric_spec.hpp"
#include "platform/transport.hpp"

namespace collsim {

inline constexpr std::string_view default_platform = "fdr-fat-tree";
inline constexpr int platform_format_version = 1;
inline constexpr int max_cores = 1 << 16;

struct NodeSpec {
  int cores = 1;
  std::optional<Bytes> memory;
  /// The share of its link's data rate that an adapter achieves, and a ceiling such as its PCIe slot's.
  double adapter_efficiency = 1;
  Rate adapter_bandwidth = unlimited;
  /// The payload that all messages inside the node can move together.
  Rate memory_bandwidth = unlimited;
  /// The same while the buffers of a call fit in the node's `cache`.
  Rate cache_bandwidth = unlimited;
  Bytes cache;
  /// One core's rate of copying: for local copies, and as the cap on each message inside the node.
  Rate copy_bandwidth = unlimited;
  /// One core's rate of reducing, in bytes of result.
  Rate reduce_bandwidth = unlimited;
  /// The mean of a random pause before each send.
  Seconds noise;
};

enum class PlacementPolicy : std::uint8_t { Block, Cyclic, Scattered };

/// How the scheduler would place a job.
struct PlacementSpec {
  PlacementPolicy policy = PlacementPolicy::Block;
  /// If given, a scattered job's nodes are drawn from a stretch of this many times as many, not from all.
  std::optional<double> spread;
  /// Where no flag says.
  std::optional<int> ranks_a_node;
  /// The job's nodes by name or, with slots, the node of each rank.
  std::vector<std::string> hosts;
  /// The most slots of any host; 0 if no host has a count of slots, or is listed twice.
  int most_slots = 0;
  /// Another job, on all nodes that this one leaves idle, sends at this share of each adapter's rate.
  double background_load = 0;

  [[nodiscard]] bool lists_each_rank() const { return most_slots > 0; }
};

/// Of one of each, in any currency.
struct Prices {
  double per_switch = 0;
  double per_cable = 0;
  double per_adapter = 0;
  double per_node = 0;
};

/// A cluster as its file describes it. docs/platforms.md gives the format.
struct Platform {
  std::string name;
  std::string description;
  FabricSpec fabric;
  NodeSpec node;
  Transport inter_node;
  Transport intra_node;
  /// Hockney's rule: every send is synchronous, and a rank sends one message at a time and receives one at a time.
  bool one_at_a_time = false;
  PlacementSpec placement;
  /// Read once the fabric is built, since it names parts of that.
  Setting faults;
  /// What `collsim calibrate` found besides values; engines/calibration.hpp reads it.
  std::optional<Setting> calibration;
  std::optional<Prices> prices;
  /// Behind every random choice.
  std::uint64_t seed = 1;
  /// What all of the above was read from, overrides included.
  Setting source;

  [[nodiscard]] int usual_ranks_a_node() const {
    if (placement.lists_each_rank()) return placement.most_slots;
    return std::min(placement.ranks_a_node.value_or(node.cores), node.cores);
  }
  /// Whether the seed matters.
  [[nodiscard]] bool is_random() const;
  /// The most that an adapter moves in each direction over a cable of that rate.
  [[nodiscard]] Rate adapter_rate(Rate cable) const {
    return std::min(cable * node.adapter_efficiency, node.adapter_bandwidth);
  }
};

/// A platform key and the value that replaces the file's.
struct Override {
  std::string key;
  Setting value;
};

/// `KEY=VALUE`, as `--set` takes it.
[[nodiscard]] Override parse_override(const std::string& text);
[[nodiscard]] Platform read_platform(Setting source, const std::vector<Override>& overrides = {});
/// By shipped name or file name.
[[nodiscard]] Platform load_platform(const std::string& name, const std::vector<Override>& overrides = {});

}  // namespace collsim
