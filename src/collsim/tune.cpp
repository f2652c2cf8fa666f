#include "analysis/tune/export_limits.hpp"
#include "collectives/openmpi_rules.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/quantity.hpp"

namespace collsim {
namespace {

Scenario scenario_to_tune(ScenarioRequest request, std::optional<Target> exported, Inputs& inputs) {
  if (request.file || request.workload) throw InputError("tune takes collectives, not a scenario file or a workload");
  if (exported == Target::Nccl && !request.platform.name)
    throw InputError("--export nccl needs a --platform with GPUs, such as dgx-a100");
  const bool names_collectives = !request.collectives.empty();
  if (!names_collectives) request.collectives = {"allgather", "allreduce", "alltoall", "bcast"};
  for (const std::string& name : request.collectives)
    static_cast<void>(parsed("--collective", name, parse_blocking_collective));
  Scenario scenario = inputs.scenario(request);
  const bool on_gpus = scenario.use().is_on_gpus;
  if (on_gpus && !names_collectives)
    scenario.collectives = {Collective::Allgather, Collective::Allreduce, Collective::ReduceScatter};
  if (scenario.sizes.empty()) scenario.sizes = parse_sizes(on_gpus ? "1KiB:1GiB" : "4:1MiB");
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
  const Scenario scenario = scenario_to_tune(request.scenario, exported, inputs);
  const SimulationOptions options = scenario.options(inputs.workers(), request.scenario.simulation.force);
  TuneResult result{.tuned = tune(scenario, target_for(scenario, exported),
                                  exported ? TuneFor::Export : TuneFor::Report, margin, options)};
  if (!exported) return result;

  apply_export_limits(result.tuned, options);
  // The ranks look for the file in their own working folders, and Open MPI does not say when it is not there.
  result.export_path =
      request.export_file ? std::filesystem::absolute(*request.export_file).lexically_normal().string() : "FILE";
  return result;
}

}  // namespace collsim
