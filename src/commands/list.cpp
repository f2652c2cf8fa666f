#include "commands/commands.hpp"

namespace collsim::commands {
namespace {

ExitStatus list_shipped(const Arguments& arguments) {
  const ListResult result = perform(ListRequest{.section = arguments.operand()}, arguments);
  Destination(arguments, "output").print(result);
  return ExitStatus::Done;
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "Lists platforms, libraries, scenarios and algorithms",
          .example = "collsim list algorithms",
          .operand = "WHAT",
          .most_operands = 1,
          .flags = with_common_flags({format_flag("list", "; markdown is a reference page")}, {"output"}),
          .run = list_shipped};
}

}  // namespace collsim::commands
