#include "analysis/sweep/sweep.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

Shard shard_for(const SweepRequest& request) {
  if (const std::optional<Shard> given = parsed("--shard", request.shard, parse_shard)) return *given;
  return request.follows_launcher ? shard_of_launcher(environment_variable) : Shard();
}

/// One for each of the plan's runs.
using Records = std::vector<std::optional<RunRecord>>;

void read_missing(Records& records, const SweepPlan& plan, const RunStore& store) {
  for (std::size_t nth = 0; nth < records.size(); ++nth) {
    if (!records[nth]) records[nth] = store.find(plan.runs[nth].key);
  }
}

/// One for each run of the shard that has no record yet.
std::vector<Task> missing_runs(const SweepPlan& plan, Shard shard, Records& records,
                               const std::optional<RunStore>& store, bool force) {
  std::vector<Task> tasks;
  for (std::size_t nth = shard.number; nth < plan.runs.size(); nth += shard.count) {
    if (records[nth]) continue;
    const SweepRun& run = plan.runs[nth];
    const auto perform = [&, force, &record = records[nth]](const Monitor& monitor) {
      const RunRecord& done = record.emplace(perform_run(plan, run, force, monitor));
      if (store) store->save(run.key, done);
    };
    tasks.push_back(
        {.work = run.simulations * run.effort.time.value(), .run = perform, .steps = run.simulations * run.work});
  }
  return tasks;
}

std::string describe_counts(const SweepPlan& plan, Shard shard, std::size_t missing) {
  const std::size_t share = divide_up(plan.runs.size() - std::min(shard.number, plan.runs.size()), shard.count);
  return fmt::format(
      "{} in {}{}: {} already stored, {} to simulate.", counted(std::ssize(plan.runs), "run"),
      counted(static_cast<std::int64_t>(plan.variants), "variant"),
      shard.count > 1 ? fmt::format(", of which shard {}/{} has {}", shard.number, shard.count, share) : "",
      share - missing, missing);
}

}  // namespace

SweepResult run(const SweepRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const ScenarioRequest& scenario = request.scenario;
  if (!scenario.file) throw InputError("name a scenario, as in: collsim sweep oversubscription");
  const std::filesystem::path folder = request.folder;
  SweepResult result{.shard = shard_for(request)};
  if (folder.empty() && result.shard.count > 1)
    throw InputError("shards need a folder to share, as in: collsim sweep oversubscription -o results");
  if (!folder.empty()) {
    result.csv_file = folder / "results.csv";
    result.json_file = folder / "results.json";
  }
  Setting flags = scenario_settings(scenario);
  if (request.draws) flags.assign("draws", flag_setting("--draws", std::to_string(*request.draws)));
  if (request.within) flags.assign("within", flag_setting("--within", fmt::format("{:.12g}%", 100 * *request.within)));
  result.plan = std::make_shared<const SweepPlan>(
      plan_sweep(inputs.installation(), *scenario.file, flags, inputs.overrides(scenario.platform), inputs.cache()));
  const SweepPlan& plan = *result.plan;
  for (const std::filesystem::path& file : {folder, result.csv_file, result.json_file}) {
    if (!folder.empty()) inputs.add_output({.flag = "output", .path = file});
  }
  for (const Scenario& variant : plan.scenarios) {
    for (const std::filesystem::path& file : variant.files) inputs.add_input(file);
  }

  const std::optional<RunStore> store = folder.empty() ? std::nullopt : std::optional<RunStore>(folder);
  Records records(plan.runs.size());
  if (store) read_missing(records, plan, *store);
  std::vector<Task> tasks = missing_runs(plan, result.shard, records, store, scenario.simulation.force);
  if (store || request.dry_run) inputs.note(describe_counts(plan, result.shard, tasks.size()));
  if (const std::int64_t stale = store && !tasks.empty() ? store->count_of_other_models() : 0; stale > 0)
    inputs.note(
        fmt::format("The folder also has {} from another version of collsim's model. They are kept, and not used.",
                    counted(stale, "run")));
  if (request.dry_run) return result;
  if (store) store->prepare();
  // The caller could not check these, since they may be in the new folder.
  for (const OutputFile& output : context.outputs) require_writable(output.path);
  std::vector<Effort> efforts = mapped(tasks, [](const Task& task) { return Effort{Seconds(task.work)}; });
  inputs.workers().run(std::move(tasks), {.wall_time = wall_time(efforts, context.jobs), .advice = plan.advice});

  if (store) read_missing(records, plan, *store);
  if (contains(records, false, &std::optional<RunRecord>::has_value)) {
    inputs.note(
        fmt::format("Other shards have runs left. The last one to finish writes {}.", result.csv_file.string()));
  } else {
    result.rows = summarise_sweep(
        plan, mapped(records, [](const std::optional<RunRecord>& record) { return record.value_or(RunRecord()); }));
    result.recommendation = recommend(plan, result.rows);
  }
  return result;
}

}  // namespace collsim
