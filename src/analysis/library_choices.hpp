#pragma once

#include <string>
#include <vector>

#include "analysis/study.hpp"

namespace collsim {

/// A library chooses by rules or estimates, so SHARP, more adapters or faster links can make it switch to a slower
/// algorithm or slower rings. This simulates what it would have chosen without those, where that is quick, and says
/// where it is faster.
[[nodiscard]] std::vector<std::string> notes_on_library_choices(const Study& study, const SimulationOptions& options);

}  // namespace collsim
