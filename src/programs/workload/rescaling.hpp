#pragma once

#include "core/setting.hpp"

namespace collsim {

/// The `steps` of a workload's step. If it has `measured_on` and `scaling`, their times and sizes are those for
/// `ranks`. Throws InputError.
[[nodiscard]] Setting scaled_steps(const Setting& step, int ranks);

}  // namespace collsim
