#pragma once

#include <functional>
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

  [[nodiscard]] bool is_partial() const { return fabric.node_count() < nodes; }
};

/// Of a very large fat-tree with its own routes and no faults, it builds only what the first `nodes_used` need. Throws
/// InputError.
[[nodiscard]] std::shared_ptr<const Network> build_network(const Platform& platform, int nodes,
                                                           int nodes_used = max_nodes);

// For the generators.
std::vector<DeviceId> add_switches(Fabric& fabric, const std::string& prefix, int count);
/// A clause for the summary; empty unless the link is a part of a port.
[[nodiscard]] std::string describe_split_ports(const FabricSpec& spec);
/// Adds node0, node1, ..., whose adapters fill the down ports of the switches in order.
void attach_nodes(Fabric& fabric, const FabricSpec& spec, int nodes,
                  const std::function<int(int)>& port_of_adapter = std::identity());

}  // namespace collsim
