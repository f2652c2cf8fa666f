#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr int usual_planned_nodes = 8;
constexpr int most_planned_nodes = 1024;

}  // namespace

CalibrateResult run(const CalibrateRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  Measurements measurements = inputs.measurements(request.runs.measurements);
  describe_tables(request.runs, measurements.tables);
  const CalibrateOptions options{
      .runs = inputs.run_settings(request.runs, measurements), .held = request.hold, .name = printable(request.name)};
  return {.calibrated = calibrate(measurements.tables, options)};
}

PlanResult run(const PlanRequest& request, const RequestContext& context) {
  const int nodes = in_range("--nodes", request.nodes, 2, most_planned_nodes).value_or(usual_planned_nodes);
  const Platform platform = Inputs(context).platform(request.platform);
  const int ranks_per_node = ranks_per_node_for(platform, request.ppn);
  return {.runs = platform.has_gpus() ? plan_gpu_measurements(nodes, ranks_per_node)
                                      : plan_measurements(nodes, ranks_per_node),
          .is_on_gpus = platform.has_gpus(),
          .mpi = slurm_plugin(request.mpi)};
}

}  // namespace collsim
