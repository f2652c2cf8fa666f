#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"

namespace collsim {

ValidateResult run(const ValidateRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const std::optional<double> tolerance = in_range("--tolerance", request.tolerance);
  const std::optional<Severity> failing = parsed("--fail-on", request.fail_on, parse_failing_severity);
  Measurements measurements = inputs.measurements(request.runs.measurements, Inputs::Tables::Optional);
  describe_tables(request.runs, measurements.tables);
  MeasuredRunsRequest runs = request.runs;
  const std::optional<std::string> hardware = inputs.hardware(request.hardware, runs.platform);
  ValidateOptions options = inputs.run_settings(runs, measurements);
  options.hardware = hardware;
  options.pass_mark = parse_pass_mark(request.pass_mark);
  if (request.smpi_budget && options.simulation.engine != Engine::Auto)
    throw InputError("--smpi-budget is for --engine auto");
  options.smpi_budget = in_range("--smpi-budget", request.smpi_budget);
  if (!request.baseline.empty()) {
    ReadRequest earlier = request.runs.measurements;
    earlier.files = request.baseline;
    options.baseline = inputs.measurements(earlier).tables;
  }
  ValidateResult result{.validation = validate(measurements.tables, options)};
  result.fails = failing && result.validation.verdict.severity >= *failing;
  if (!tolerance) return result;

  if (!summarise_errors(result.validation.tables))
    throw InputError("--tolerance: no row has a time to compare, so there is nothing to check");
  for (const ComparedTable& table : result.validation.tables) {
    const double median = summarise_errors({&table, 1}).value_or(ErrorSummary()).median;
    if (median > *tolerance)
      result.above_tolerance.push_back({.table = table.title(), .median_error = median, .tolerance = *tolerance});
  }
  return result;
}

}  // namespace collsim
