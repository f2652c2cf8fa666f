#pragma once

#include "analysis/fit/fit.hpp"
#include "output/text_table.hpp"

namespace collsim {

// The pieces that reports share.
[[nodiscard]] TextTable parameter_table(const Fit& fit);

}  // namespace collsim
