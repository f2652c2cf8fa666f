#pragma once

#include "engines/smpi/exec/loader.hpp"

namespace collsim::smpi::exec {

/// For every function of SMPI that can take simulated time, those that start and end a rank, and those that it gets
/// wrong.
[[nodiscard]] const Replacements& all_replacements();

}  // namespace collsim::smpi::exec
