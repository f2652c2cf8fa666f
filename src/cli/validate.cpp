#include <iostream>

#include "cli/commands.hpp"
#include "core/quantity.hpp"

namespace collsim::cli {
namespace {

ExitStatus validate_files(const Arguments& arguments) {
  const Format& format = arguments.format();
  const ValidateRequest request{.runs = arguments.measured_runs(),
                                .baseline = arguments.all("baseline"),
                                .tolerance = arguments.get("tolerance", parse_fraction)};
  const Destination output(arguments, "output");
  const ReportFile report(arguments);
  const ValidateResult result = run(request, arguments.context());

  output.print(document_of(result), format);
  report.write(result);
  for (const ValidateResult::Excess& excess : result.above_tolerance) {
    std::cerr << fmt::format("failed: {} has a median error of {}, above the tolerance of {}\n", excess.table,
                             format_percent(excess.median_error), format_percent(excess.tolerance));
  }
  return result.above_tolerance.empty() ? ExitStatus::Done : ExitStatus::CheckFailed;
}

}  // namespace

Command validate_command() {
  return {
      .name = "validate",
      .summary = "Holds benchmark output against the simulation, and says what is odd in it",
      .example = "collsim validate imb.txt --ppn 16 --library openmpi-1.6",
      .operand = "FILE",
      .least_operands = 1,
      .most_operands = many_files,
      .flags = with_common_flags(
          {{.name = "ppn", .value = "N", .help = "Ranks a node in the measured runs"},
           {.name = "algorithm", .value = "NAME", .help = "The algorithm, if the runs forced one"},
           {.name = "tolerance", .value = "SHARE", .help = "Fails if a table's median absolute error is above it: 20%"},
           {.name = "baseline",
            .value = "FILE",
            .help = "Earlier runs to compare with; may be given several times",
            .repeats = true}},
          {"benchmark",
           "ranks",
           "platform",
           "set",
           "placement",
           "hosts",
           "hostfile",
           "seed",
           "library",
           "method",
           "reduce-scatter-size",
           "engine",
           "alpha",
           "beta",
           "gamma",
           "fit",
           "format",
           "output",
           "jobs",
           "force",
           "approximate",
           "report"}),
      .run = validate_files};
}

}  // namespace collsim::cli
