#pragma once

#include <memory>
#include <string>
#include <vector>

#include "analysis/calibrate/corrections.hpp"
#include "analysis/calibrate/model.hpp"
#include "analysis/calibrate/parameter_fit.hpp"

namespace collsim {

struct CalibrateOptions {
  ValidateOptions runs;
  /// Keys that keep the starting platform's value.
  std::vector<std::string> held;
  std::string name;
};

struct CalibratedPlatform {
  /// With its `calibration` section.
  Platform platform;
  std::string start_name;
  std::vector<Estimate> estimates;
  std::shared_ptr<const Library> library;
  /// As opposed to given.
  bool library_is_inferred = false;
  bool loaded_uplinks = false;
  std::vector<FittedRow> rows;
  std::vector<std::string> assumptions;
  /// Reasons to trust it less.
  std::vector<std::string> warnings;
  /// The measurement that would help most: why, and its command line.
  std::string next_reason;
  std::string next_command;
};

/// Throws InputError if the data is too little, contradicts itself, or fits no machine that the start allows.
[[nodiscard]] CalibratedPlatform calibrate(const std::vector<MeasuredTable>& tables, const CalibrateOptions& options);

/// The median size of the rows' relative errors, before or after the corrections.
[[nodiscard]] double median_error(const std::vector<FittedRow>& rows, double FittedRow::* residual);

/// Adds a warning for each thing that the data left open. Throws InputError if the fit is too poor to be of use.
void check_fit(CalibratedPlatform& result);
/// Names the measurement that would help most.
void recommend_measurement(CalibratedPlatform& result);

/// Unpublished libraries mostly descend from it, and its choices do not jump about with the rank count.
inline constexpr std::string_view base_of_inferred_rules = "mpich";

/// The library whose choices explain the observations best: a shipped one, or else one with inferred rules for the
/// measured collectives and the base's for the others. `scale` is the typical size of a residual.
[[nodiscard]] std::shared_ptr<const Library> infer_library(const Model& model,
                                                           const std::vector<Observation>& observations, double scale,
                                                           const Workers& workers);

}  // namespace collsim
