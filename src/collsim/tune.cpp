#include <map>
#include <ranges>

#include "analysis/tune/tune.hpp"
#include "collectives/openmpi_rules.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

/// Keeps the collectives, rank counts and sizes of the program's calls that take most time by Hockney's model.
void replace_workload(Scenario& scenario, Target target) {
  constexpr std::size_t most_calls = 6;
  std::multimap<Seconds, TimedCall, std::greater<>> calls;
  const Study study = plan_study(scenario);
  for (const StudyRow& row : study.rows) {
    const Job& job = row.prediction.job;
    const std::vector<Seconds> times = closed_form(*job.program, hockney_model_of(*job.machine)).timing.phases;
    for (std::size_t nth = 0; const Phase& phase : job.program->phases()) {
      if (phase.call && phase.call->shape.ranks > 1 && !phase.call->shape.is_nonblocking &&
          !phase.call->shape.is_empty() && !traits(phase.call->shape.collective).pattern &&
          algorithms_of(target, phase.call->shape.collective, *job.program->library).size() > 1)
        calls.emplace(times[nth], *phase.call);
      ++nth;
    }
  }
  if (calls.empty())
    throw InputError("--workload: it has no blocking collective for which the library has a choice of algorithms");
  scenario.workload.reset();
  scenario.ranks.clear();
  for (const TimedCall& call : std::views::values(calls) | std::views::take(most_calls)) {
    add_once(scenario.collectives, call.shape.collective);
    add_once(scenario.ranks, call.shape.ranks);
    add_once(scenario.sizes, call.size);
  }
}

Scenario scenario_to_tune(ScenarioRequest request, std::optional<Target> exported, Inputs& inputs) {
  if (request.file) throw InputError("tune takes collectives or a workload, not a scenario file");
  if (exported == Target::Nccl && !request.platform.name)
    throw InputError("--export nccl needs a --platform with GPUs, such as dgx-a100");
  const bool names_collectives = !request.collectives.empty() || request.workload;
  if (!names_collectives) request.collectives = {"allgather", "allreduce", "alltoall", "bcast"};
  for (const std::string& name : request.collectives)
    static_cast<void>(parsed("--collective", name, parse_blocking_collective));
  Scenario scenario = inputs.scenario(request);
  const bool on_gpus = scenario.use().is_on_gpus;
  if (on_gpus && !names_collectives)
    scenario.collectives = {Collective::Allgather, Collective::Allreduce, Collective::ReduceScatter};
  if (scenario.sizes.empty() && !scenario.workload) scenario.sizes = parse_sizes(on_gpus ? "1KiB:1GiB" : "4:1MiB");
  if (scenario.engine == Engine::Auto) scenario.engine = Engine::Flow;
  if (!request.simulation.library && !scenario.platform.calibration && !on_gpus &&
      (exported == Target::Intel || exported == Target::Mpich))
    scenario.library = exported == Target::Intel ? "intelmpi" : "mpich";
  return scenario;
}

/// Refuses an export where the default that it would keep is not the one that is simulated.
Target target_for(const Scenario& scenario, std::optional<Target> exported) {
  const std::shared_ptr<const Library> usual = scenario.factory().library(scenario.library);
  if (!exported) return target_of(*usual);
  if (openmpi::is_rules_file(scenario.library)) {
    throw InputError(
        "--library: an export replaces a rules file, so what it keeps would be the library's own default. Leave out "
        "--library, or --export");
  }
  require_exportable(*usual, *exported);
  return *exported;
}

}  // namespace

TuneResult run(const TuneRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const std::optional<Target> exported = parsed("--export", request.export_library, parse_target);
  const std::optional<double> margin = in_range("--margin", request.margin);
  Scenario scenario = scenario_to_tune(request.scenario, exported, inputs);
  const Target target = target_for(scenario, exported);
  if (scenario.workload) replace_workload(scenario, target);
  const SimulationOptions options = scenario.options(inputs.workers(), request.scenario.simulation.force);
  TuneResult result{.tuned = tune(scenario, target, exported ? TuneFor::Export : TuneFor::Report, margin, options)};
  if (!exported) return result;

  apply_export_limits(result.tuned, options);
  // The ranks look for the file in their own working folders, and Open MPI does not say when it is not there.
  result.export_path =
      request.export_file ? std::filesystem::absolute(*request.export_file).lexically_normal().string() : "FILE";
  return result;
}

}  // namespace collsim
