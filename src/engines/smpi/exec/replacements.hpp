#pragma once

#include "engines/smpi/exec/loader.hpp"

namespace collsim::smpi::exec {

/// For every function of SMPI that can take simulated time, and those that start and end a rank.
[[nodiscard]] const Replacements& all_replacements();

}  // namespace collsim::smpi::exec
