#include "cli/commands.hpp"
#include "cli/report_file.hpp"
#include "cli/terminal.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "output/calibrate_output.hpp"
#include "platform/placement/host_list.hpp"

namespace collsim::cli {
namespace {

/// Applies each `FILE=VALUE` of the flag to that file's tables.
void describe_files(const Arguments& arguments, std::string_view flag, std::vector<MeasuredTable>& tables,
                    const std::function<void(MeasuredTable&, RunInfo&, const std::string&)>& describe) {
  for (const std::string& given : arguments.all(flag)) {
    const Setting place = flag_setting(fmt::format("--{}", flag), given.substr(given.rfind('=') + 1));
    if (!contains(given, "=")) place.fail(quote(given) + " is not FILE=VALUE");
    const std::filesystem::path file = given.substr(0, given.rfind('='));
    bool is_known = false;
    for (MeasuredTable& table : tables) {
      std::error_code missing;
      if (!std::filesystem::equivalent(table.file, file, missing) &&
          std::filesystem::path(table.file).filename() != file)
        continue;
      RunInfo run = *table.run;
      place.as([&](const std::string& value) { describe(table, run, value); });
      table.run = std::make_shared<const RunInfo>(std::move(run));
      is_known = true;
    }
    if (!is_known) place.fail(fmt::format("{} is not among the files, or has no table", quote(file.string())));
  }
}

ExitStatus write_measuring_job(const Arguments& arguments) {
  if (!arguments.operands.empty()) throw InputError("--plan writes the job that makes the files, so it takes none");
  for (const std::string_view flag :
       {"ppn-of", "ranks-of", "hosts-of", "hold", "library", "method", "algorithm", "benchmark", "ranks", "report"}) {
    if (arguments.has(flag)) throw InputError("--{} does not go with --plan", flag);
  }
  const Format format = arguments.format();
  const std::vector<PlannedRun> runs =
      plan_measurements(arguments.count("nodes", 2, 1024).value_or(8),
                        arguments.count("ppn", 1, max_cores).value_or(arguments.platform().usual_ranks_per_node()));
  Destination(arguments, "output").write([&](std::ostream& out) { write_plan(out, runs, format); });
  return ExitStatus::Done;
}

ExitStatus calibrate_platform(const Arguments& arguments) {
  if (arguments.has("plan")) return write_measuring_job(arguments);
  if (arguments.has("nodes")) throw InputError("--nodes goes with --plan");
  if (arguments.operands.empty())
    throw InputError("FILE is missing. If you have no measurements yet, 'collsim calibrate --plan' writes the job");
  const Format format = arguments.format();
  const Destination platform_file(arguments, "output");
  if (!platform_file.is_file()) throw InputError("name the platform file to write, as in: -o my-cluster.yaml");
  const ReportFile report(arguments);
  const CalibrateOptions options{
      arguments.run_settings(), arguments.names("hold"),
      printable(std::filesystem::path(arguments.text("output").value_or("")).stem().string())};
  std::vector<MeasuredTable> tables = arguments.measurements(arguments.operands).tables;
  describe_files(arguments, "ranks-of", tables, [](MeasuredTable& table, RunInfo& /*run*/, const std::string& value) {
    const int ranks = parse_count(value, 1, max_ranks);
    if (table.ranks.value_or(ranks) != ranks) throw InputError("{} has {}", table.file, table.title());
    table.ranks = ranks;
  });
  describe_files(arguments, "ppn-of", tables, [](MeasuredTable& /*table*/, RunInfo& run, const std::string& value) {
    run.ranks_per_node = parse_count(value, 1, max_cores);
  });
  describe_files(arguments, "hosts-of", tables, [](MeasuredTable& /*table*/, RunInfo& run, const std::string& value) {
    static_cast<void>(expand_host_list(value));
    run.hosts = value;
  });

  const CalibratedPlatform result = calibrate(tables, options);
  platform_file.write([&](std::ostream& out) { write_calibrated_platform(out, result); });
  if (report.is_wanted()) report.write(report::of_calibration(result), &result.platform);
  if (format != Format::Table) {
    for (const std::string& warning : result.warnings) warn(warning);
  }
  Destination().write([&](std::ostream& out) { write_calibration(out, result, format); });
  note(fmt::format("Predict with: collsim run --platform {} --collective allreduce --ranks 1024",
                   arguments.text("output").value_or("")));
  return ExitStatus::Done;
}

}  // namespace

Command calibrate_command() {
  return {"calibrate",
          "Fits a platform to measurements, or plans them",
          "collsim calibrate imb-*.txt --platform edr-fat-tree --ppn 32 -o my-cluster.yaml",
          "FILE",
          0,
          many_files,
          with_common_flags({{"output", "FILE", "The platform to write; with --plan, the script", "-o"},
                             {"ppn", "N", "Ranks a node in the measured runs"},
                             {"ppn-of", "FILE=N", "The same for one file", "", true},
                             {"ranks-of", "FILE=N", "The ranks of a file that does not say, such as OSU's", "", true},
                             {"hosts-of", "FILE=LIST", "The nodes that one file's job had", "", true},
                             {"library", "NAME", "The MPI library's rules, if known (default: inferred)"},
                             {"algorithm", "NAME", "The algorithm, if the runs forced one"},
                             {"hold", "KEYS", "Platform keys that keep their starting value"},
                             {"plan", "", "Writes a Slurm script that measures what calibration needs"},
                             {"nodes", "N", "With --plan: how many nodes to use (default 8)"}},
                            {"platform", "set", "placement", "hosts", "hostfile", "seed", "benchmark", "ranks",
                             "method", "reduce-scatter-size", "format", "report", "jobs"}),
          calibrate_platform};
}

}  // namespace collsim::cli
