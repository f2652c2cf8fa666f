#pragma once

#include "analysis/verify/verification.hpp"
#include "output/sheet.hpp"

namespace collsim {

/// With given values: who sent what to whom, and the result. Otherwise a line for each algorithm.
void write_checks(std::ostream& out, const std::vector<Check>& checks, Format format);
[[nodiscard]] bool all_passed(const std::vector<Check>& checks);

}  // namespace collsim
