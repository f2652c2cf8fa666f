#include "cli/commands.hpp"

namespace collsim::cli {
namespace {

ExitStatus read_files(const Arguments& arguments) {
  const Destination output(arguments, "output");
  const ReadResult result = run(arguments.measurements(), arguments.context());
  output.print(result);
  return ExitStatus::Done;
}

}  // namespace

Command read_command() {
  return {.name = "read",
          .summary = "Prints IMB, OSU or nccl-tests output as tidy rows; - is standard input",
          .example = "collsim read job.log --format csv",
          .operand = "FILE",
          .least_operands = 1,
          .most_operands = many_files,
          .flags = with_common_flags({}, {"benchmark", "ranks", "format", "output"}),
          .run = read_files};
}

}  // namespace collsim::cli
