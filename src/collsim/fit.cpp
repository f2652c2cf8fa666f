#include "analysis/fit/fit.hpp"
#include "collsim/collsim.hpp"
#include "collsim/inputs.hpp"

namespace collsim {

FitResult run(const FitRequest& request, const RequestContext& context) {
  Inputs inputs(context);
  const FitOptions options{.library = inputs.library(request.library),
                           .algorithm = request.algorithm,
                           .predict_at = in_range("--at", request.at),
                           .installation = inputs.installation()};
  const Fit fit = fit_hockney(inputs.measurements(request.measurements).tables, options);
  for (const std::string& warning : fit.warnings) inputs.note(warning, Note::Kind::Warning);
  return {.fit = fit, .saved = fit_to_yaml(fit.message_lines, "Fitted to: " + fit.title)};
}

}  // namespace collsim
