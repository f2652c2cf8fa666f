#pragma once

#include <mpi.h>

// MPI's blocking collectives, with the algorithms that the job's library chooses. Each has the type of the function
// that it replaces, and throws InputError for a mistake of the program.
namespace collsim::smpi::exec {

decltype(MPI_Barrier) barrier;
decltype(MPI_Bcast) bcast;
decltype(MPI_Reduce) reduce;
decltype(MPI_Allreduce) allreduce;
decltype(MPI_Gather) gather;
decltype(MPI_Gatherv) gatherv;
decltype(MPI_Scatter) scatter;
decltype(MPI_Scatterv) scatterv;
decltype(MPI_Allgather) allgather;
decltype(MPI_Allgatherv) allgatherv;
decltype(MPI_Alltoall) alltoall;
decltype(MPI_Alltoallv) alltoallv;
decltype(MPI_Reduce_scatter) reduce_scatter;
decltype(MPI_Reduce_scatter_block) reduce_scatter_block;
decltype(MPI_Scan) scan;
decltype(MPI_Exscan) exscan;

}  // namespace collsim::smpi::exec
