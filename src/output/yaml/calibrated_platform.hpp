#pragma once

#include <ostream>

#include "analysis/calibrate/calibrate.hpp"

namespace collsim {

/// The platform file, with the origin of each value beside it.
void write_calibrated_platform(std::ostream& out, const CalibratedPlatform& result);

}  // namespace collsim
