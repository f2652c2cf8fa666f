#include "analysis/tune/export_limits.hpp"
#include "cli/commands.hpp"
#include "cli/terminal.hpp"
#include "collectives/openmpi_rules.hpp"
#include "core/quantity.hpp"
#include "output/export/export.hpp"
#include "output/tune_output.hpp"
#include "prediction/workbench.hpp"

namespace collsim::cli {
namespace {

Scenario scenario_to_tune(const Arguments& arguments, std::optional<Target> target) {
  Setting flags = arguments.scenario_flags();
  for (const auto& [key, value] : {std::pair("collective", "allgather,allreduce,alltoall,bcast"),
                                   std::pair("sizes", "4:1MiB"), std::pair("engine", "flow")}) {
    if (flags.find(key) == nullptr) flags.assign(key, text_setting(value));
  }
  Scenario scenario = read_scenario(std::nullopt, flags, arguments.overrides());
  if (scenario.engine == Engine::Auto) scenario.engine = Engine::Flow;
  if (!arguments.has("library") && !scenario.platform.calibration &&
      target.value_or(Target::OpenMpi) != Target::OpenMpi)
    scenario.library = "mpich";
  return scenario;
}

/// Refuses an export where the default that it would keep is not the one that is simulated.
Target target_for(const Scenario& scenario, std::optional<Target> exported) {
  const std::shared_ptr<const Library> usual = Workbench(scenario.platform).library(scenario.library);
  if (!exported) return target_of(*usual);
  if (openmpi::is_rules_file(scenario.library)) {
    throw InputError(
        "--library: an export replaces a rules file, so what it keeps would be the library's own default. Leave out "
        "--library, or --export");
  }
  require_exportable(*usual, *exported);
  return *exported;
}

ExitStatus run_tune(const Arguments& arguments) {
  const Format format = arguments.format();
  const std::optional<Target> exported = arguments.get("export", parse_target);
  const std::optional<double> margin = arguments.get("margin", parse_fraction);
  const Destination file(arguments, "output");
  if (exported && !file.is_file() && arguments.has("format"))
    throw InputError("--format is for the table of gains, which --export prints only with -o FILE");
  const Scenario scenario = scenario_to_tune(arguments, exported);
  const Target target = target_for(scenario, exported);

  const SimulationOptions options = scenario.options(arguments.workers(), arguments.has("force"));
  TunedLibrary tuned = tune(scenario, target, margin, options);
  std::string command;
  if (exported) {
    apply_export_limits(tuned, options);
    // The ranks look for the file in their own working folders, and Open MPI does not say when it is not there.
    const std::string path =
        file.is_file() ? std::filesystem::absolute(arguments.text("output").value_or("")).lexically_normal().string()
                       : "FILE";
    file.write([&](std::ostream& out) { write_export(out, tuned, path); });
    command = command_to_apply(tuned, path);
  }
  const bool prints_table = !exported || file.is_file();
  if (prints_table)
    (exported ? Destination() : file).write([&](std::ostream& out) { write_tuning(out, tuned, format, command); });
  if (!prints_table || format == Format::Csv) {
    for (const std::string& text : tuning_notes(tuned)) note(text);
    if (exported) note("Apply it with: " + command);
  }
  return ExitStatus::Done;
}

}  // namespace

Command tune_command() {
  return {"tune",
          "Finds the best algorithms, and writes them as a library's settings",
          "collsim tune --ranks 256 --export openmpi -o rules.conf",
          "",
          0,
          0,
          with_common_flags({{"export", "LIBRARY", "openmpi, mpich or intel"},
                             {"output", "FILE", "Takes the exported settings or, without --export, the table", "-o"},
                             {"collective", "NAMES", "Default: allgather,allreduce,alltoall,bcast", "--benchmark"},
                             {"ranks", "COUNTS", "A list, or a doubling range such as 64:1024 (default 1024)"},
                             {"ppn", "N", "Ranks a node (default: the node's cores)"},
                             {"sizes", "SIZES", "A list or a doubling range (default 4:1MiB)"},
                             {"margin", "SHARE", "The gain that a change must exceed (default 30%)"},
                             {"library", "NAME", "Whose default to beat (default: the exported library's)"},
                             {"engine", "NAME", "flow (default), smpi or hockney"}},
                            {"platform", "set", "placement", "hosts", "hostfile", "seed", "method",
                             "reduce-scatter-size", "format", "jobs", "force", "approximate"}),
          run_tune};
}

}  // namespace collsim::cli
