#pragma once

#include <ostream>

#include "analysis/topology/figures.hpp"
#include "output/sheet.hpp"

namespace collsim {

/// The figures as a table or JSON; as CSV, the list of cables.
void write_topology(std::ostream& out, const Platform& platform, const Network& network, Format format);
/// For Graphviz. Parallel cables are one line, and on a large fabric the nodes of a switch are one box.
/// Throws InputError for a fabric too large to draw.
[[nodiscard]] std::string to_dot(const Fabric& fabric);

}  // namespace collsim
