#include <unistd.h>

#include "commands/commands.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim::commands {
namespace {

ExitStatus run_exec(const Arguments& arguments) {
  const Format& format = arguments.format();
  const Destination output(arguments, "output");
  const ExecRequest request{.command = arguments.operands,
                            .ranks = arguments.integer("ranks"),
                            .ppn = arguments.integer("ppn"),
                            .library = arguments.text("library"),
                            .algorithm = arguments.text("algorithm"),
                            .compute = arguments.get("compute", parse_compute_factor).value_or(0),
                            .platform = arguments.platform(),
                            .diverts_output = format.holds != Format::Holds::Prose && !output.is_file()};
  RequestContext context = arguments.context();
  // The line of progress would be mixed up with the program's own lines.
  if (request.diverts_output || isatty(STDOUT_FILENO) != 0) context.on_progress = nullptr;
  const ExecResult result = perform(request, arguments, context);

  if (result.failure) {
    arguments.console->show_failure(
        fmt::format("collsim: {} failed: {}", printable(request.command.front()), *result.failure));
    return ExitStatus::CheckFailed;
  }
  output.print(result);
  return ExitStatus::Done;
}

}  // namespace

Command exec_command() {
  return {
      .name = "exec",
      .summary = "Runs your own MPI program, built by smpicc, on the platform",
      .example = "collsim exec --ranks 64 -- ./program its arguments",
      .operand = "PROGRAM",
      .least_operands = 1,
      .most_operands = many_files,
      .usual_flags = {"ranks", "ppn", "platform", "compute"},
      .flags = with_common_flags({{.name = "ranks",
                                   .value = "N",
                                   .help = "Default: those of two nodes, or of the listed hosts",
                                   .aliases = "-n,--np"},
                                  {.name = "ppn", .value = "N", .help = "Ranks per node (default: the node's cores)"},
                                  {.name = "algorithm",
                                   .value = "LIST",
                                   .help = "Replaces the library's choice: allreduce=ring,bcast=binomial"},
                                  {.name = "compute",
                                   .value = "FACTOR",
                                   .help = "Counts CPU time on this computer, times FACTOR (default 0)"}},
                                 {"platform", "set", "placement", "hosts", "hostfile", "empty-machine", "seed",
                                  "library", "notes", "format", "output"}),
      .run = run_exec};
}

}  // namespace collsim::commands
