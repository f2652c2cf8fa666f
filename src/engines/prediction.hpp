#pragma once

#include <vector>

#include "engines/simulate.hpp"

namespace collsim {

/// Turns simulated times on a calibrated platform into predictions: corrects them, and gives each its range.
void apply_calibration(std::vector<Outcome>& rows, const SimulationOptions& options);

/// For comparing algorithms on one call. As far as `row` has less evidence than `measured`, it takes that one's
/// correction: otherwise the better one would be whichever the calibration happened to see, or to miss.
void borrow_correction(Outcome& row, const Outcome& measured);

}  // namespace collsim
