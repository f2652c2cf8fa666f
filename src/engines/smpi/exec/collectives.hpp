#pragma once

#include "engines/smpi/exec/loader.hpp"

namespace collsim::smpi::exec {

/// MPI's collectives, blocking and non-blocking, with the algorithms that the job's library chooses.
[[nodiscard]] Replacements collective_replacements();

}  // namespace collsim::smpi::exec
