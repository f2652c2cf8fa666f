#include "commands/commands.hpp"
#include "core/quantity.hpp"

namespace collsim::commands {
namespace {

ExitStatus run_sweep(const Arguments& arguments) {
  const SweepRequest request{.scenario = arguments.scenario(),
                             .folder = arguments.text("output").value_or(""),
                             .shard = arguments.text("shard"),
                             .follows_launcher = arguments.console->may_be_one_of_many(),
                             .dry_run = arguments.is_on("dry-run"),
                             .draws = arguments.integer("draws"),
                             .within = arguments.get("within", parse_fraction)};
  require_report_name(arguments);
  const SweepResult result = perform(request, arguments, arguments.context({"report"}));
  if (result.rows.empty()) return ExitStatus::Done;

  if (!request.folder.empty()) save_tables(result, arguments.repeating_command);
  ReportFile(arguments).write(result);
  // Several shards may end together, and their tables would be mixed up on one terminal.
  if (result.shard.count == 1) Destination(arguments).print(result);
  if (!request.folder.empty())
    arguments.show(
        Note{.text = fmt::format("The table is in {} and {}.", result.csv_file.string(), result.json_file.string())});
  return ExitStatus::Done;
}

}  // namespace

Command sweep_command() {
  return {
      .name = "sweep",
      .summary = "Compares fabrics, layouts or other variants, and recommends one",
      .example = "collsim sweep oversubscription --report study.html",
      .operand = "SCENARIO",
      .least_operands = 1,
      .most_operands = 1,
      .usual_flags = {"workload", "ranks", "platform", "set", "training", "within", "report", "output"},
      .flags = with_common_flags(
          {{.name = "output",
            .value = "DIR",
            .help = "A folder for the table, and for finished runs, so that it can resume",
            .aliases = "-o"},
           {.name = "shard", .value = "I/N", .help = "Does every Nth run (default: from mpirun, srun or a job array)"},
           {.name = "dry-run", .value = "", .help = "Checks the scenario and counts the runs"},
           {.name = "within",
            .value = "SHARE",
            .help = "Finds the cheapest variant that is at most this much slower: 10%"},
           {.name = "draws", .value = "N", .help = "Extra runs of each variant, for its range (default 8)"},
           {.name = "collective", .value = "NAMES", .help = "Replaces the scenario's"},
           {.name = "ranks", .value = "COUNTS", .help = "Replaces the scenario's"},
           {.name = "ppn", .value = "COUNTS", .help = "Replaces the scenario's"},
           {.name = "sizes", .value = "SIZES", .help = "Replaces the scenario's"},
           {.name = "algorithm", .value = "NAMES", .help = "Replaces the scenario's"},
           {.name = "engine", .value = "NAME", .help = "flow (default), smpi or hockney"}},
          {"workload", "training", "compute", "platform", "set", "placement", "hosts", "hostfile", "empty-machine",
           "seed", "library", "method", "notes", "format", "jobs", "force", "approximate", "exact", "report"}),
      .run = run_sweep};
}

}  // namespace collsim::commands
