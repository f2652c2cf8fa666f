#pragma once

#include <mpi.h>

namespace collsim::smpi::exec {

/// Thrown for an error that MPI lets a program handle.
struct CallError {
  MPI_Comm comm = MPI_COMM_NULL;
  int code = MPI_SUCCESS;
};

/// Calls the communicator's error handler and returns the code. Throws InputError where errors are fatal.
[[nodiscard]] int handle_error(const CallError& error);

}  // namespace collsim::smpi::exec
