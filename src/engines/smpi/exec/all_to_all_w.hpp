#pragma once

#include <mpi.h>

// MPI_Alltoallw has a datatype for each peer. As in the libraries, each block goes straight to its rank, all at once.
namespace collsim::smpi::exec {

decltype(MPI_Alltoallw) alltoallw;
decltype(MPI_Ialltoallw) ialltoallw;

}  // namespace collsim::smpi::exec
