#pragma once

#include <memory>
#include <vector>

#include "platform/fabric/fabric.hpp"
#include "platform/fabric/fabric_spec.hpp"
#include "platform/routing/route.hpp"

namespace collsim {

/// Gives routes when asked for them. Safe to call from several threads.
class Routing {
 public:
  virtual ~Routing() = default;
  /// Between two different adapters that the fabric connects.
  [[nodiscard]] virtual Route route(AdapterId from, AdapterId to) const = 0;
  /// How many equal subflows a message is divided into.
  [[nodiscard]] virtual int subflows() const { return 1; }
};

/// For each device and each destination adapter, the link to leave by. Empty for an adapter.
using ForwardingTables = std::vector<std::vector<LinkId>>;

[[nodiscard]] bool fits_routing_tables(const Fabric& fabric);

// The results refer to the fabric. Each function throws InputError if its tables would be too large.

/// Along shortest paths. The rules differ in which of several equally short ways a switch takes:
/// - MinHop: as in OpenSM, the one that it has so far given the fewest destinations;
/// - DimensionOrder: the first, which on a torus or hypercube finishes one dimension before the next;
/// - Random: one drawn for each pair of adapters;
/// - Adaptive: all of them evenly, in at least `parallel_paths` subflows.
[[nodiscard]] std::unique_ptr<Routing> shortest_path_routing(const Fabric& fabric, RoutingRule rule, std::uint64_t seed,
                                                             int parallel_paths);
/// Along shortest paths too, with one drawn for each of so many queue pairs between two adapters.
[[nodiscard]] std::unique_ptr<Routing> hashed_routing(const Fabric& fabric, std::uint64_t seed, int queue_pairs);
/// Its routes throw InputError where the tables have a gap or a loop.
[[nodiscard]] std::unique_ptr<Routing> table_routing(const Fabric& fabric, ForwardingTables tables);
/// Keeps the routes that no dead cable touches, and takes min-hop's for the others.
[[nodiscard]] std::unique_ptr<Routing> around_dead_cables(const Fabric& fabric, std::unique_ptr<Routing> usual);

}  // namespace collsim
