#include <unistd.h>

#include <sstream>

#include "analysis/sweep/shard.hpp"
#include "cli/commands.hpp"
#include "cli/file_guard.hpp"
#include "cli/report_file.hpp"
#include "cli/terminal.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "output/sweep_output.hpp"

namespace collsim::cli {
namespace {

/// Empty while any run is missing.
std::vector<RunRecord> all_records(const SweepPlan& plan, const RunStore& store) {
  std::vector<RunRecord> records;
  for (const SweepRun& run : plan.runs) {
    std::optional<RunRecord> record = store.find(run.key);
    if (!record) return {};
    records.push_back(std::move(*record));
  }
  return records;
}

Shard shard_for(const Arguments& arguments) {
  if (const std::optional<Shard> given = arguments.get("shard", parse_shard)) return *given;
  return shard_of_launcher(environment_variable, isatty(STDIN_FILENO) != 0);
}

ExitStatus run_sweep(const Arguments& arguments) {
  const Format format = arguments.format();
  const std::optional<std::string> folder = arguments.text("output");
  if (!folder || folder->empty())
    throw InputError("name a folder for the results, as in: collsim sweep oversubscription -o results");
  const Shard shard = shard_for(arguments);
  const Workers workers = arguments.workers();
  const SweepPlan plan = plan_sweep(arguments.operands.front(), arguments.scenario_flags(), arguments.overrides());
  const RunStore store(*folder);
  const std::filesystem::path csv = std::filesystem::path(*folder) / "results.csv";
  const std::filesystem::path json = std::filesystem::path(*folder) / "results.json";
  FileGuard files(arguments);
  files.add_output("output", csv);
  files.add_output("output", json);
  for (const Scenario& scenario : plan.scenarios) files.add_inputs(scenario.files);

  std::vector<Task> tasks;
  std::int64_t share = 0;
  for (std::size_t nth = 0; nth < plan.runs.size(); ++nth) {
    const SweepRun& run = plan.runs[nth];
    if (!shard.takes(nth)) continue;
    ++share;
    if (!store.find(run.key))
      tasks.push_back(
          {run.work, [&] { store.save(run.key, perform_run(plan, run, arguments.has("force"))); }, run.work});
  }
  note(
      fmt::format("{} in {}{}: {} stored already, {} to make.", counted(std::ssize(plan.runs), "run"),
                  counted(static_cast<std::int64_t>(plan.variants), "variant"),
                  shard.count > 1 ? fmt::format(", of which shard {}/{} has {}", shard.number, shard.count, share) : "",
                  share - std::ssize(tasks), tasks.size()));
  if (const std::int64_t stale = tasks.empty() ? 0 : store.count_of_other_models(); stale > 0) {
    note(fmt::format("The folder also has {} from another version of collsim's model. They are kept, and not used.",
                     counted(stale, "run")));
  }
  if (arguments.has("dry-run")) return ExitStatus::Done;
  store.prepare();
  const ReportFile report(arguments);
  workers.run(std::move(tasks));

  const std::vector<RunRecord> records = all_records(plan, store);
  if (records.empty()) {
    note(fmt::format("Other shards have runs left. The last to end writes {}.", csv.string()));
    return ExitStatus::Done;
  }
  const std::vector<SweepRow> rows = summarise_sweep(plan, records);
  for (const auto& [file, kind] : {std::pair(csv, Format::Csv), std::pair(json, Format::Json)}) {
    std::ostringstream text;
    write_sweep(text, plan, rows, kind);
    replace_file(file, text.str());
  }
  if (report.is_wanted()) report.write(report::of_sweep(plan, rows), &plan.scenarios.front().platform);
  // Several shards may end together, and their tables would be mixed up on one terminal.
  if (shard.count == 1) Destination().write([&](std::ostream& out) { write_sweep(out, plan, rows, format); });
  note(fmt::format("The table is in {} and {}.", csv.string(), json.string()));
  return ExitStatus::Done;
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "Compares the variants that a scenario lists; resumes where it stopped",
          "collsim sweep oversubscription -o results",
          "SCENARIO",
          1,
          1,
          with_common_flags({{"output", "DIR", "The folder for finished runs and the table", "-o"},
                             {"shard", "I/N", "Makes every Nth run (default: from mpirun, srun or a job array)"},
                             {"dry-run", "", "Checks the scenario and counts the runs"},
                             {"collective", "NAMES", "In place of the scenario's"},
                             {"ranks", "COUNTS", "In place of the scenario's"},
                             {"ppn", "COUNTS", "In place of the scenario's"},
                             {"sizes", "SIZES", "In place of the scenario's"},
                             {"algorithm", "NAMES", "In place of the scenario's"},
                             {"engine", "NAME", "flow (default), smpi or hockney"}},
                            {"workload", "platform", "set", "placement", "hosts", "hostfile", "seed", "library",
                             "method", "format", "jobs", "force", "approximate", "report"}),
          run_sweep};
}

}  // namespace collsim::cli
