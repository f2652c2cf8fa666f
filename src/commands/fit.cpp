#include "commands/commands.hpp"

namespace collsim::commands {
namespace {

ExitStatus fit_files(const Arguments& arguments) {
  const FitRequest request{.measurements = arguments.measurements(),
                           .library = arguments.text("library"),
                           .algorithm = arguments.text("algorithm"),
                           .at = arguments.sizes("at")};
  const Destination saved(arguments, "output");
  const ReportFile report(arguments);
  const FitResult result = perform(request, arguments);

  report.write(result);
  if (arguments.has("output")) saved.write([&](std::ostream& out) { out << result.saved; });
  if (!saved.names_standard_output()) Destination(arguments).print(result);
  return ExitStatus::Done;
}

}  // namespace

Command fit_command() {
  return {.name = "fit",
          .summary = "Fits Hockney's model to a table, plain and piecewise",
          .example = "collsim fit pingpong.txt --at 30,1MiB -o fit.yaml",
          .operand = "FILE",
          .least_operands = 1,
          .most_operands = many_files,
          .usual_flags = {"at", "benchmark", "output"},
          .flags = with_common_flags(
              {{.name = "at", .value = "SIZES", .help = "Sizes to predict"},
               {.name = "algorithm", .value = "NAME", .help = "For a collective: the algorithm that ran"},
               {.name = "output", .value = "FILE", .help = "Saves the piecewise fit, for run --fit", .aliases = "-o"}},
              {"benchmark", "ranks", "library", "notes", "format", "report"}),
          .run = fit_files};
}

}  // namespace collsim::commands
