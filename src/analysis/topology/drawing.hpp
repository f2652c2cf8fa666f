#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "platform/fabric/fabric.hpp"

namespace collsim {

/// In the format that the file's name asks for: Graphviz's DOT, or a picture that its `dot` lays out. Parallel cables
/// are one line, and on a large fabric the nodes of a switch are one box. Throws InputError for a fabric too large.
[[nodiscard]] std::string drawing_of(const Fabric& fabric, const std::filesystem::path& file,
                                     const std::stop_token& stop);

}  // namespace collsim
