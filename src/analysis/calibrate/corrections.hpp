#pragma once

#include <string>
#include <vector>

#include "analysis/calibrate/model.hpp"
#include "programs/calibration.hpp"

namespace collsim {

/// An observation under the fitted model.
struct FittedRow {
  Observation observation;
  std::string algorithm;
  Bytes message;
  /// The logarithm of measured over simulated time, before and after the correction.
  double residual = 0;
  double corrected_residual = 0;

  [[nodiscard]] Seconds simulated() const;
  [[nodiscard]] Seconds corrected() const;
};

/// Sets the calibration's corrections and ranges, and the rows' corrected residuals.
void fit_corrections(std::vector<FittedRow>& rows, Calibration& calibration);
/// The same for what the model leaves of the observations. It returns
/// all but those that would take too long. Throws InputError if that is none.
[[nodiscard]] std::vector<FittedRow> learn_corrections(const Model& model, const std::vector<Observation>& observations,
                                                       Calibration& calibration, const Workers& workers);

}  // namespace collsim
