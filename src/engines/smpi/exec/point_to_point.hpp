#pragma once

#include "engines/smpi/exec/loader.hpp"

namespace collsim::smpi::exec {

/// MPI's sends, receives and probes, and the functions that start, wait for and test requests.
[[nodiscard]] Replacements point_to_point_replacements();

}  // namespace collsim::smpi::exec
