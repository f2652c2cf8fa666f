#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace collsim::smpi::exec {

/// Functions by name, each of the same type as the one that it replaces.
using Replacements = std::map<std::string_view, void*>;

/// Loads a copy of the program for the calling rank, so that it has global variables of its own, and runs it. The
/// program and its libraries call the replacements in place of SMPI's functions. Returns its exit status.
/// Throws InputError for a file that smpicc did not make.
[[nodiscard]] int run_own_copy(std::vector<std::string> words, const Replacements& replacements);

}  // namespace collsim::smpi::exec
