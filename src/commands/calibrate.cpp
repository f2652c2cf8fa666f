#include <filesystem>

#include "commands/commands.hpp"
#include "output/documents/documents.hpp"

namespace collsim::commands {
namespace {

ExitStatus write_measuring_job(const Arguments& arguments) {
  const PlanRequest request{.nodes = arguments.integer("nodes"),
                            .ppn = arguments.integer("ppn"),
                            .platform = arguments.platform(),
                            .mpi = arguments.text("mpi")};
  const PlanResult result = perform(request, arguments);
  const Destination script(arguments, "output");
  script.print(result);
  if (script.is_file())
    arguments.show(Note{.text = "Submit the script with sbatch, and give its output files to 'collsim calibrate'."});
  return ExitStatus::Done;
}

ExitStatus calibrate_platform(const Arguments& arguments) {
  if (asks_for_plan(arguments, {"ppn-of", "ranks-of", "hosts-of", "hold", "library", "method", "algorithm", "benchmark",
                                "ranks", "report", "placement", "seed", "reduce-scatter-size"}))
    return write_measuring_job(arguments);
  const Destination platform_file(arguments, "output");
  if (!platform_file.is_file()) throw InputError("name the platform file to write, as in: -o my-cluster.yaml");
  const std::filesystem::path path = arguments.text("output").value_or("");
  const ReportFile report(arguments);
  const CalibrateRequest request{
      .runs = arguments.measured_runs(), .name = path.stem().string(), .hold = arguments.names("hold")};
  const CalibrateResult result = perform(request, arguments);

  platform_file.write([&](std::ostream& out) { write_calibrated_platform(out, result.calibrated); });
  report.write(result);
  Destination(arguments).print(result);
  arguments.show(Note{.text = fmt::format("Predict with: collsim run --platform {} --collective allreduce --ranks 1024",
                                          path.string())});
  return ExitStatus::Done;
}

}  // namespace

Command calibrate_command() {
  return {
      .name = "calibrate",
      .summary = "Fits a platform to measurements, or plans them",
      .example = "collsim calibrate imb-*.txt --platform edr-fat-tree --ppn 32 -o my-cluster.yaml",
      .operand = "FILE",
      .most_operands = many_files,
      .usual_flags = {"output", "platform", "ppn", "library", "plan", "report"},
      .flags = with_common_flags(
          {{.name = "output",
            .value = "FILE",
            .help = "The platform to write; with --plan, the script",
            .aliases = "-o"},
           {.name = "ppn", .value = "N", .help = "Ranks per node in the measured runs"},
           {.name = "library", .value = "NAME", .help = "The MPI library's rules, if known (default: inferred)"},
           {.name = "algorithm", .value = "NAME", .help = "The algorithm, if the runs forced one"},
           {.name = "hold", .value = "KEYS", .help = "Platform keys that are not to be fitted"},
           {.name = "plan", .value = "", .help = "Writes a Slurm script that measures what calibration needs"},
           {.name = "nodes", .value = "N", .help = "With --plan: how many nodes to use (default 8)"},
           {.name = "mpi", .value = "NAME", .help = "With --plan: srun's --mpi, such as pmix (default: the site's)"}},
          {"ppn-of", "ranks-of", "hosts-of", "platform", "set", "placement", "hosts", "hostfile", "empty-machine",
           "seed", "benchmark", "ranks", "method", "reduce-scatter-size", "format", "notes", "report", "jobs"}),
      .run = calibrate_platform};
}

}  // namespace collsim::commands
