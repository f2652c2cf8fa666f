#pragma once

#include "analysis/calibrate/calibrate.hpp"

namespace collsim {

/// Adds a warning for each thing that the data left open. Throws InputError if the fit is too poor to be of use.
void check_fit(CalibratedPlatform& result);
/// Names the measurement that would help most.
void recommend_measurement(CalibratedPlatform& result);

}  // namespace collsim
