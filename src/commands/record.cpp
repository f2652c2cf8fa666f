#include "commands/commands.hpp"
#include "commands/interruption.hpp"
#include "core/text.hpp"

namespace collsim::commands {
namespace {

/// The program has standard output to itself, and its exit status is this command's.
ExitStatus record_program(const Arguments& arguments) {
  const RecordRequest request{.command = arguments.operands,
                              .folder = arguments.text("output").value_or(""),
                              .recorder = arguments.text("recorder")};
  const RecordResult result = until_interrupted(
      arguments.context({}), [&](const RequestContext& context) { return perform(request, arguments, context); });
  Interruption::pass_on();
  if (!result.failure) arguments.show(document_of(result).notes);
  if (result.status != 0) {
    arguments.console->show_failure(
        fmt::format("collsim: {} ended with status {}{}", printable(request.command.front()), result.status,
                    result.failure ? ", and there is no recording: " + *result.failure : ""));
  }
  return static_cast<ExitStatus>(result.status);
}

}  // namespace

Command record_command() {
  return {.name = "record",
          .summary = "Runs a real MPI program, unchanged, and records its calls for 'run'",
          .example = "collsim record -o melt -- mpirun -np 64 lmp -in in.melt",
          .operand = "COMMAND",
          .least_operands = 1,
          .most_operands = many_files,
          .flags = {{.name = "output", .value = "DIR", .help = "The folder for the recording", .aliases = "-o"},
                    {.name = "recorder",
                     .value = "NAME",
                     .help = "openmpi, mpich, or a file for your MPI (default: by the launcher)"}},
          .run = record_program};
}

}  // namespace collsim::commands
