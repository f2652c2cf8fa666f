#include "engines/smpi/exec/errors.hpp"

#include <array>

#include "core/error.hpp"

namespace collsim::smpi::exec {

int handle_error(const CallError& error) {
  MPI_Comm comm = error.comm;
  MPI_Errhandler handler = MPI_ERRORS_ARE_FATAL;
  // That fails for a communicator that is null or freed.
  if (PMPI_Comm_get_errhandler(comm, &handler) != MPI_SUCCESS) {
    comm = MPI_COMM_WORLD;
    PMPI_Comm_get_errhandler(comm, &handler);
  }
  if (handler == MPI_ERRORS_ARE_FATAL) {
    std::array<char, MPI_MAX_ERROR_STRING> name{};
    int length = 0;
    PMPI_Error_string(error.code, name.data(), &length);
    throw InputError("{}{}", name.data(),
                     error.code == MPI_ERR_TRUNCATE ? ": the message is longer than the receive buffer" : "");
  }
  if (handler != MPI_ERRORS_RETURN && handler != MPI_ERRHANDLER_NULL) PMPI_Comm_call_errhandler(comm, error.code);
  return error.code;
}

}  // namespace collsim::smpi::exec
