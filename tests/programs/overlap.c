/* Times a 1 MiB allreduce in several ways, and prints rank 0's microseconds for each. */

#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { Count = 1 << 18, ComputationUs = 20000, Polls = 200 };

static float input[Count];
static float output[Count];

enum Way { Blocking, WaitedFor, BesideComputation, Polled, InAnyOrder, Ways };

static void reduce(enum Way way, int rank, int ranks) {
  MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  if (way == Blocking) {
    MPI_Allreduce(input, output, Count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
    return;
  }
  MPI_Iallreduce(input, output, Count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD, &requests[0]);
  if (way == BesideComputation) usleep(ComputationUs);
  for (int poll = 0, is_done = 0; way == Polled && poll < Polls; ++poll) {
    usleep(ComputationUs / Polls);
    MPI_Test(&requests[0], &is_done, MPI_STATUS_IGNORE);
  }
  int token = 0;
  if (way == InAnyOrder) {
    MPI_Ibarrier(MPI_COMM_WORLD, &requests[1]);
    MPI_Irecv(&token, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Send(&rank, 1, MPI_INT, (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD);
    for (int left = 3, which = 0; left > 0; --left) MPI_Waitany(3, requests, &which, MPI_STATUS_IGNORE);
  }
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

int main(int argc, char** argv) {
  int rank = 0;
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  input[Count - 1] = 1;
  for (int way = 0; way < Ways; ++way) {
    output[Count - 1] = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    reduce((enum Way)way, rank, ranks);
    if (output[Count - 1] != (float)ranks) MPI_Abort(MPI_COMM_WORLD, 1);
    if (rank == 0) printf("%f\n", 1e6 * (MPI_Wtime() - start));
  }
  return MPI_Finalize();
}
