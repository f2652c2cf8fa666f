#pragma once

#include "engines/smpi/exec/loader.hpp"

namespace collsim::smpi::exec {

/// MPI's nonblocking collectives, and MPI_Alltoallw. A rank does nothing between its MPI calls, so it cannot forward
/// data: it posts all its messages as it enters, each straight to the rank that needs it.
[[nodiscard]] Replacements linear_collective_replacements();

}  // namespace collsim::smpi::exec
