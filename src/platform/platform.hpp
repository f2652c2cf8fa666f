#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/installation.hpp"
#include "core/setting.hpp"
#include "platform/fabric/fabric_spec.hpp"
#include "platform/fabric/faults.hpp"
#include "platform/node/gpu_spec.hpp"
#include "platform/node/node_spec.hpp"
#include "platform/node/transport.hpp"
#include "platform/origins.hpp"
#include "platform/placement/placement_spec.hpp"
#include "platform/prices.hpp"

namespace collsim {

/// A platform key or section, and the value that replaces it.
struct Override {
  std::string key;
  Setting value;
};

/// When a non-blocking collective moves on.
enum class MessageProgress : std::uint8_t { InCalls, Background };

/// A cluster. Each value is here and nowhere else: to vary a platform, copy it and change the field. keys.cpp says how
/// files and flags name the fields.
struct Platform {
  std::string name;
  std::string description;
  FabricSpec fabric;
  NodeSpec node;
  GpuSpec gpu;
  Transport inter_node;
  Transport intra_node;
  /// Hockney's rule: every send is synchronous, and a rank sends one message at a time and receives one at a time.
  bool one_at_a_time = false;
  /// Messages from one rank to another flow one after the other, and do not share the way.
  bool in_order = false;
  /// A receiver's copy overlaps the transfer of a message only while it waits for that message.
  bool copies_in_turn = false;
  MessageProgress progress = MessageProgress::InCalls;
  /// Whether the protocols are those of the library, and not the plain ones.
  bool uses_library_transport = false;
  /// For each posted receive that the search for a message's own passes.
  Seconds match_overhead;
  /// What each further rank on a node adds to every message's latency.
  Seconds poll_latency;
  /// For each call of a collective.
  Seconds call_overhead;
  PlacementSpec placement;
  FaultSpec faults;
  Prices prices;
  /// If not, the engines take shortcuts that move a time by up to about 1%; see docs/performance.md.
  bool is_solved_exactly = true;
  /// Behind every random choice.
  int seed = 1;
  /// How far off such a platform has been. It is no part of the physics; prediction/typical_range.hpp reads it.
  std::optional<Setting> ranges;
  /// What `collsim calibrate` found besides values. It is no part of the physics; programs/calibration.hpp reads it.
  std::optional<Setting> calibration;
  /// The calibrated platform that this one is a variant of, or a copy.
  std::shared_ptr<const Platform> as_calibrated;
  Origins origins;
  /// What was changed of its file as that was read. The fields have the changes; this is for the record.
  std::vector<Override> overrides;
  /// The files that it was read from, and what to tell the user about them.
  std::vector<std::filesystem::path> files;
  std::vector<std::string> notes;
  /// Of the collsim that loaded it. Its jobs find libraries and SMPI there.
  Installation installation;

  [[nodiscard]] bool has_gpus() const { return node.gpus > 0; }
  /// Ranks are GPUs where it has any, unless the library is an MPI.
  [[nodiscard]] int usual_ranks_per_node(bool may_use_gpus = true) const {
    const int devices = may_use_gpus && has_gpus() ? node.gpus : node.most_cores();
    const int slots = most_slots(placement.hosts);
    return slots > 0 ? slots : std::min(placement.ranks_per_node.value_or(devices), devices);
  }
  /// Whether the seed matters.
  [[nodiscard]] bool is_random() const {
    return fabric.routing == RoutingRule::Random || fabric.routes_by_hash() || fabric.routes_by_load() ||
           placement.is_scattered() || placement.background_load > 0 || node.noise > Seconds(0) || faults.is_random();
  }
};

}  // namespace collsim
