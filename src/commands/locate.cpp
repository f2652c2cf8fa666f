#include "commands/commands.hpp"
#include "output/documents/pieces.hpp"

namespace collsim::commands {
namespace {

ExitStatus write_pair_job(const Arguments& arguments) {
  const Destination output(arguments, "output");
  const PairPlanResult result = perform(
      PairPlanRequest{
          .nodes = arguments.integer("nodes"), .platform = arguments.platform(), .mpi = arguments.text("mpi")},
      arguments);
  output.print(result);
  for (const std::string& text : describe_coverage(result.plan.coverage)) arguments.show(Note{.text = text});
  for (const std::string& text : result.plan.notes) arguments.show(Note{.text = text});
  return ExitStatus::Done;
}

ExitStatus locate_slow_parts(const Arguments& arguments) {
  if (asks_for_plan(arguments, {"hosts-of", "fail-on", "hardware", "pass-mark", "report"}))
    return write_pair_job(arguments);
  const Destination output(arguments, "output");
  const ReportFile report(arguments);
  const LocateResult result = perform(LocateRequest{.files = arguments.operands,
                                                    .hosts_of = arguments.all("hosts-of"),
                                                    .platform = arguments.platform(),
                                                    .fail_on = arguments.text("fail-on"),
                                                    .hardware = arguments.text("hardware"),
                                                    .pass_mark = arguments.all("pass-mark")},
                                      arguments);
  output.print(result);
  report.write(result);
  return result.fails ? report_failure(arguments, result.localisation.verdict) : ExitStatus::Done;
}

}  // namespace

Command locate_command() {
  return {
      .name = "locate",
      .summary = "Finds slow nodes, cables and switches from runs between pairs of nodes, or plans those",
      .example = "collsim locate pairs.txt --platform site.yaml --report pairs.html",
      .operand = "FILE",
      .most_operands = many_files,
      .usual_flags = {"plan", "platform", "hosts", "report"},
      .flags = with_common_flags(
          {{.name = "platform", .value = "NAME", .help = "The fabric with its routes (default: nodes alone)"},
           {.name = "hosts", .value = "LIST", .help = "The nodes to test, in the fabric's order"},
           {.name = "hosts-of", .value = "FILE=A,B", .help = "The two nodes of one file's run", .repeats = true},
           {.name = "plan", .value = "", .help = "Writes a Slurm script that tests pairs in parallel rounds"},
           {.name = "nodes", .value = "N", .help = "With --plan: how many nodes to test, if they have no names"},
           {.name = "mpi", .value = "NAME", .help = "With --plan: srun's --mpi, such as pmix (default: the site's)"}},
          {"hardware", "pass-mark", "fail-on", "set", "hostfile", "seed", "format", "notes", "output", "report"}),
      .run = locate_slow_parts};
}

}  // namespace collsim::commands
