#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/platform.hpp"

// Which nodes of the fabric the names in `placement.hosts` stand for. Different names are always different nodes.
namespace collsim {

class Fabric;

/// On a generated fabric, the node of each entry: the number in its name if every name gives a position, and otherwise
/// the hosts' order in the list.
[[nodiscard]] std::vector<NodeId> positions_of_hosts(const PlacementSpec& placement);
/// On any fabric. Throws InputError for a name that an imported one lacks.
[[nodiscard]] std::vector<NodeId> nodes_of_hosts(const Platform& platform, const Fabric& fabric);
/// The nodes of an imported fabric that are no service hosts; none for a generated one. Throws InputError for a
/// service host that the fabric lacks.
[[nodiscard]] std::vector<NodeId> compute_nodes(const Platform& platform);
/// What to tell the user if the names give no positions.
[[nodiscard]] std::optional<std::string> note_on_hosts(const Platform& platform);

[[noreturn]] void refuse_hosts(const Platform& platform, const std::string& cause);

}  // namespace collsim
