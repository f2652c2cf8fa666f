#pragma once

#include <string>
#include <vector>

#include "analysis/calibrate/observations.hpp"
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

}  // namespace collsim
