#pragma once

#include "engines/smpi/exec/loader.hpp"

namespace collsim::smpi::exec {

/// For every function of SMPI that can take simulated time, those that start and end a rank, and those that it gets
/// wrong.
[[nodiscard]] Replacements all_replacements();

/// MPI's sends, receives and probes, and the functions that start, wait for and test requests.
[[nodiscard]] Replacements point_to_point_replacements();
/// MPI's collectives, blocking and non-blocking, with the algorithms that the job's library chooses.
[[nodiscard]] Replacements collective_replacements();

}  // namespace collsim::smpi::exec
