#include "cli/commands.hpp"
#include "output/read_output.hpp"

namespace collsim::cli {
namespace {

ExitStatus read_files(const Arguments& arguments) {
  const Format format = arguments.format();
  const Destination result(arguments, "output");
  const Measurements measurements = arguments.measurements(arguments.operands);
  result.write([&](std::ostream& out) { write_measurements(out, measurements, format); });
  return ExitStatus::Done;
}

}  // namespace

Command read_command() {
  return {"read",
          "Prints IMB, OSU or nccl-tests output as tidy rows; - is standard input",
          "collsim read job.log --format csv",
          "FILE",
          1,
          many_files,
          with_common_flags({}, {"benchmark", "ranks", "format", "output"}),
          read_files};
}

}  // namespace collsim::cli
