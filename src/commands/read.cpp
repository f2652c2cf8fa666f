#include "commands/commands.hpp"

namespace collsim::commands {
namespace {

ExitStatus read_files(const Arguments& arguments) {
  const Destination output(arguments, "output");
  output.print(perform(arguments.measurements(), arguments));
  return ExitStatus::Done;
}

}  // namespace

Command read_command() {
  return {.name = "read",
          .summary = "Converts IMB, OSU or nccl-tests output to rows; - is standard input",
          .example = "collsim read job.log --format csv",
          .operand = "FILE",
          .least_operands = 1,
          .most_operands = many_files,
          .flags = with_common_flags({}, {"benchmark", "ranks", "format", "output"}),
          .run = read_files};
}

}  // namespace collsim::commands
