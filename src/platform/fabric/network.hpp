#pragma once

#include <memory>
#include <string>
#include <vector>

#include "platform/platform.hpp"
#include "platform/routing/routing.hpp"

namespace collsim {

/// A fabric with its faults and routes. The routing refers to the fabric, so a network stays where it is built.
struct Network {
  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  Fabric fabric;
  std::unique_ptr<Routing> routing;
  RoutingRule rule = RoutingRule::Auto;
  /// Between distant nodes, where the generator knows.
  int parallel_paths = 1;
  /// What was built, in a line.
  std::string summary;
  /// Each fault, by name.
  std::vector<std::string> faults;
  /// Of the whole cluster.
  int nodes = 0;

  /// Where in the cluster the fabric's nodes are, ascending. Empty if it has them all.
  std::vector<NodeId> positions;
  /// Whether some switches above the leaves lack cables that no route of these nodes takes.
  bool lacks_uplinks = false;

  [[nodiscard]] bool is_partial() const { return !positions.empty(); }
  /// The fabric's node at that position of the cluster.
  [[nodiscard]] NodeId node_at(NodeId position) const;
  [[nodiscard]] NodeId position_of(NodeId node) const { return is_partial() ? positions[index(node)] : node; }
};

/// Whether it is a very large fat-tree with its own routes and no faults, of which a job needs only its own part.
[[nodiscard]] bool can_build_part(const Platform& platform, int nodes);
/// With `positions`, only that part. Throws InputError.
[[nodiscard]] std::shared_ptr<const Network> build_network(const Platform& platform, int nodes,
                                                           std::vector<NodeId> positions = {});

}  // namespace collsim
