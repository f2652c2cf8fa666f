#pragma once

#include <optional>
#include <string>
#include <vector>
#include "platform/platform.hpp"

// Which nodes of the fabric the names of hosts stand for. Different names are always different nodes.
namespace collsim {

/// In an imported fabric, the hosts of those names. In a generated one, the numbers in the names. Throws InputError.
[[nodiscard]] std::vector<NodeId> nodes_named(const std::vector<std::string>& hosts, const FabricSpec& fabric);
/// The node of each slot of `placement.hosts`. Names that give no positions in a generated fabric get its nodes in
/// their order. Throws InputError.
[[nodiscard]] std::vector<NodeId> nodes_of_hosts(const Platform& platform);
/// The nodes of an imported fabric that are no service hosts; none for a generated one. Throws InputError for a
/// service host that the fabric lacks.
[[nodiscard]] std::vector<NodeId> compute_nodes(const Platform& platform);
/// What to tell the user if the names give no positions.
[[nodiscard]] std::optional<std::string> note_on_hosts(const Platform& platform);

}  // namespace collsim
