#pragma once

#include <memory>
#include <string>
#include <vector>

#include "platform/fabric.hpp"
#include "platform/fabric_spec.hpp"

namespace collsim {

/// Static routes, computed when asked for. Safe to call from several threads.
class Routing {
 public:
  virtual ~Routing() = default;
  /// The links from one node to another, in order.
  [[nodiscard]] virtual std::vector<LinkId> route(NodeId from, NodeId to) const = 0;
};

/// A fabric with its routes.
struct Network {
  Fabric fabric;
  std::unique_ptr<Routing> routing;
  /// Levels of switches.
  int levels = 1;
  /// What was built, in a line.
  std::string summary;
};

[[nodiscard]] std::shared_ptr<const Network> build_network(const FabricSpec& spec, int nodes);

}  // namespace collsim
