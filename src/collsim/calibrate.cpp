#include "collsim/collsim.hpp"
#include "collsim/described_files.hpp"
#include "collsim/inputs.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

constexpr int usual_planned_nodes = 8;
constexpr int most_planned_nodes = 1024;

}  // namespace

CalibrateResult run(const CalibrateRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const CalibrateOptions options{
      .runs = inputs.run_settings(request.runs), .held = request.hold, .name = printable(request.name)};
  std::vector<MeasuredTable> tables = inputs.measurements(request.runs.measurements).tables;
  describe_tables(request.runs, tables);
  return {.calibrated = calibrate(tables, options)};
}

PlanResult run(const PlanRequest& request, const RequestContext& context) {
  const int nodes = in_range("--nodes", request.nodes, 2, most_planned_nodes).value_or(usual_planned_nodes);
  return {.runs =
              plan_measurements(nodes, ranks_per_node_for(Inputs(context).platform(request.platform), request.ppn))};
}

}  // namespace collsim
