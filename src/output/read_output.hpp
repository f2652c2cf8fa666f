#pragma once

#include "measurements/measurements.hpp"
#include "output/sheet.hpp"

namespace collsim {

void write_measurements(std::ostream& out, const Measurements& measurements, Format format);

}  // namespace collsim
