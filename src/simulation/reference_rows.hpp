#pragma once

#include <vector>

#include "simulation/simulate.hpp"

namespace collsim {

/// The rows that `auto` repeats on SMPI, within the budget by their estimated effort. It takes one row of every
/// algorithm and layout before it takes a second of any, and never a row that moves no data.
[[nodiscard]] std::vector<std::size_t> choose_reference_rows(const std::vector<PlannedJob>& jobs, Seconds budget);

}  // namespace collsim
