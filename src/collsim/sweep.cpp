#include "analysis/sweep/run.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/files.hpp"
#include "core/process.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// Finding a run's bottleneck takes up to two more simulations.
constexpr double runs_for_bottleneck = 2;

Shard shard_for(const SweepRequest& request) {
  if (const std::optional<Shard> given = parsed("--shard", request.shard, parse_shard)) return *given;
  return request.follows_launcher ? shard_of_launcher(environment_variable) : Shard();
}

/// One for each run of the shard that is not stored yet. A note gives the counts.
std::vector<Task> missing_runs(const SweepPlan& plan, Shard shard, const RunStore& store, bool force, bool is_dry,
                               const Inputs& inputs) {
  std::vector<Task> tasks;
  std::int64_t share = 0;
  for (std::size_t nth = 0; nth < plan.runs.size(); ++nth) {
    const SweepRun& run = plan.runs[nth];
    if (!shard.takes(nth)) continue;
    ++share;
    if (store.find(run.key)) continue;
    const auto perform = [&plan, &run, &store, force](const Monitor& monitor) {
      store.save(run.key, perform_run(plan, run, force, monitor));
    };
    const double simulations = runs_for_bottleneck + run.draws;
    tasks.push_back({.work = simulations * run.effort.time.value(), .run = perform, .steps = simulations * run.work});
  }
  if (!store.is_in_memory() || is_dry)
    inputs.note(fmt::format(
        "{} in {}{}: {} already stored, {} to simulate.", counted(std::ssize(plan.runs), "run"),
        counted(static_cast<std::int64_t>(plan.variants), "variant"),
        shard.count > 1 ? fmt::format(", of which shard {}/{} has {}", shard.number, shard.count, share) : "",
        share - std::ssize(tasks), tasks.size()));
  if (const std::int64_t stale = tasks.empty() ? 0 : store.count_of_other_models(); stale > 0) {
    inputs.note(
        fmt::format("The folder also has {} from another version of collsim's model. They are kept, and not used.",
                    counted(stale, "run")));
  }
  return tasks;
}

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

  const RunStore store(folder);
  std::vector<Task> tasks = missing_runs(plan, result.shard, store, scenario.simulation.force, request.dry_run, inputs);
  if (request.dry_run) return result;
  store.prepare();
  // The caller could not check these, since they may be in the new folder.
  for (const OutputFile& output : context.outputs) require_writable(output.path);
  std::vector<Effort> efforts(tasks.size());
  std::ranges::transform(tasks, efforts.begin(), [](const Task& task) { return Effort{Seconds(task.work)}; });
  inputs.workers().run(std::move(tasks), {.wall_time = wall_time(efforts, context.jobs), .advice = plan.advice});

  if (const std::vector<RunRecord> records = all_records(plan, store); records.empty()) {
    inputs.note(
        fmt::format("Other shards have runs left. The last one to finish writes {}.", result.csv_file.string()));
  } else {
    result.rows = summarise_sweep(plan, records);
    result.recommendation = recommend(plan, result.rows);
  }
  return result;
}

}  // namespace collsim
