#pragma once

#include <optional>

#include "analysis/topology/inventory.hpp"
#include "platform/fabric/network.hpp"
#include "platform/platform.hpp"

namespace collsim {

/// What the routes make of standard patterns with one flow a node. A load is the flows on one direction of a cable.
struct PatternLoads {
  /// Node i sends to node i + k.
  double worst_shift = 0;
  int colliding_shifts = 0;
  /// Node i sends to i xor 2^j, among the largest power of two of nodes.
  double worst_xor = 0;
  /// Over the links between switches.
  double least_all_to_all = 0;
  double most_all_to_all = 0;
};

/// Of the nodes in the largest part of the fabric that hangs together. docs/platforms.md defines each figure.
struct FabricFigures {
  int levels = 0;
  int connected_nodes = 0;
  /// In cables, between two adapters.
  int diameter = 0;
  Rate bisection;
  double effective_bisection = 1;
  /// Absent above `most_nodes_for_patterns`.
  std::optional<PatternLoads> loads;
};

inline constexpr int most_nodes_for_patterns = 2048;

/// With split ports, `links_per_port` flows share a cable between switches at no loss. Throws InputError where imported
/// forwarding tables have a gap.
[[nodiscard]] FabricFigures figures_of(const Network& network, std::uint64_t seed, int links_per_port = 1);

}  // namespace collsim
