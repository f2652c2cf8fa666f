#pragma once

#include <ostream>

#include "analysis/sweep/sweep.hpp"
#include "output/sheet.hpp"

namespace collsim {

void write_sweep(std::ostream& out, const SweepPlan& plan, const std::vector<SweepRow>& rows, Format format);

}  // namespace collsim
