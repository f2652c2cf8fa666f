#pragma once

#include <mpi.h>

#include "engines/smpi/exec/loader.hpp"

namespace collsim::smpi::exec {

/// The functions that make, decode and free datatypes. SMPI's own decoding would describe the frames of datatypes.hpp,
/// so each constructor's arguments are kept as the program gave them.
[[nodiscard]] Replacements datatype_replacements();
/// Frees a datatype that nothing holds any more.
int destroy_type(MPI_Datatype* type);

}  // namespace collsim::smpi::exec
