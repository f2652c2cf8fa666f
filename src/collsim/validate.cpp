#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"

namespace collsim {

ValidateResult run(const ValidateRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const std::optional<double> tolerance = in_range("--tolerance", request.tolerance);
  ValidateOptions options = inputs.run_settings(request.runs);
  if (!request.baseline.empty()) {
    ReadRequest earlier = request.runs.measurements;
    earlier.files = request.baseline;
    options.baseline = inputs.measurements(earlier).tables;
  }
  ValidateResult result{.validation = validate(inputs.measurements(request.runs.measurements).tables, options)};
  if (!tolerance) return result;

  if (!summarise_errors(result.validation.tables))
    throw InputError("--tolerance: no row has a time to compare, so there is nothing to check");
  for (const ComparedTable& table : result.validation.tables) {
    const double median = summarise_errors({&table, 1}).value_or(ErrorSummary()).median;
    if (median > *tolerance)
      result.above_tolerance.push_back({.table = table.table.title(), .median_error = median, .tolerance = *tolerance});
  }
  return result;
}

}  // namespace collsim
