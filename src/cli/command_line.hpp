#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "commands/command.hpp"

namespace collsim::cli {

using commands::Command;
using commands::ExitStatus;

/// Parses the command line, runs the command, and turns any error into a message and an exit status.
/// A program with one command takes its flags directly.
[[nodiscard]] ExitStatus run_program(const std::string& program, const std::string& summary,
                                     const std::vector<Command>& commands, std::span<char*> words);

}  // namespace collsim::cli
