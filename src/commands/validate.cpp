
#include "commands/commands.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim::commands {
namespace {

ExitStatus validate_files(const Arguments& arguments) {
  const ValidateRequest request{.runs = arguments.measured_runs(),
                                .baseline = arguments.all("baseline"),
                                .tolerance = arguments.get("tolerance", parse_fraction),
                                .fail_on = arguments.text("fail-on"),
                                .smpi_budget = arguments.get("smpi-budget", parse_time),
                                .hardware = arguments.text("hardware"),
                                .pass_mark = arguments.all("pass-mark")};
  const Destination output(arguments, "output");
  const ReportFile report(arguments);
  const ValidateResult result = perform(request, arguments);

  output.print(result);
  report.write(result);
  for (const ValidateResult::Excess& excess : result.above_tolerance) {
    arguments.console->show_failure(fmt::format("failed: {} has a median error of {}, above the tolerance of {}",
                                                excess.table, format_percent(excess.median_error),
                                                format_percent(excess.tolerance)));
  }
  if (result.fails) return report_failure(arguments, result.validation.verdict);
  return result.above_tolerance.empty() ? ExitStatus::Done : ExitStatus::CheckFailed;
}

}  // namespace

ExitStatus report_failure(const Arguments& arguments, const Verdict& verdict) {
  arguments.console->show_failure(fmt::format("failed: {}: {}", verdict.status(), printable(verdict.headline)));
  return ExitStatus::CheckFailed;
}

Command validate_command() {
  return {
      .name = "validate",
      .summary = "Says whether benchmark results are healthy and, if not, why",
      .example = "collsim validate imb.txt",
      .operand = "FILE",
      .least_operands = 1,
      .most_operands = many_files,
      .usual_flags = {"hardware", "ppn", "library", "baseline", "fail-on", "notes", "report"},
      .flags = with_common_flags(
          {{.name = "ppn", .value = "N", .help = "Ranks per node in the measured runs"},
           {.name = "algorithm", .value = "NAME", .help = "The algorithm, if the runs forced one"},
           {.name = "tolerance", .value = "SHARE", .help = "Fails if a table's median absolute error is above it: 20%"},

           {.name = "smpi-budget",
            .value = "TIME",
            .help = "About how much CPU time to spend on rows in SMPI, such as 60s"},
           {.name = "baseline",
            .value = "FILE",
            .help = "Earlier runs to compare with; may be given several times",
            .repeats = true}},
          {"hardware",  "pass-mark",     "fail-on",  "ppn-of",  "ranks-of",    "hosts-of",
           "benchmark", "ranks",         "platform", "set",     "placement",   "hosts",
           "hostfile",  "empty-machine", "seed",     "library", "method",      "reduce-scatter-size",
           "engine",    "alpha",         "beta",     "gamma",   "fit",         "format",
           "notes",     "output",        "jobs",     "force",   "approximate", "exact",
           "report"}),
      .run = validate_files};
}

}  // namespace collsim::commands
