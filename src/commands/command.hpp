#pragma once

#include <functional>
#include <string>
#include <vector>
#include "commands/arguments.hpp"

// One description of each command gives its flags, its keyword arguments in Python, their stubs, and the manual.
namespace collsim::commands {

enum class ExitStatus : std::uint8_t { Done, CheckFailed, BadInput, InternalFault };

struct Flag {
  /// Without dashes.
  std::string name;
  /// What help calls its value; empty for a switch.
  std::string value;
  std::string help;
  /// Other spellings, with their dashes, separated by commas.
  std::string aliases;
  bool repeats = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  /// What its plain arguments are, and how many it takes.
  std::string operand;
  int least_operands = 0;
  int most_operands = 0;
  /// Help shows these first. If there are none, all are usual.
  std::vector<std::string> usual_flags;
  std::vector<Flag> flags;
  std::function<ExitStatus(const Arguments&)> run;
};

/// Checks the operands and runs the command. Throws as that does.
[[nodiscard]] ExitStatus run_on(Console& console, const Command& command, Arguments arguments);

/// `--format`, whose help lists the formats that the command can write.
[[nodiscard]] Flag format_flag(std::string_view command = {}, std::string_view remark = {});
/// The flags that mean the same wherever they apply, by name.
[[nodiscard]] std::vector<Flag> with_common_flags(std::vector<Flag> own, const std::vector<std::string>& names);

}  // namespace collsim::commands
