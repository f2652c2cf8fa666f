/* Does what its first argument says, for the tests of `collsim exec`. */

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char sent[1 << 20];
static char received[1 << 22];

static void exchange(const char* what, int rank, int size) {
  if (strcmp(what, "pingpong") == 0) {
    if (rank == 0) MPI_Send(sent, size, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(received, size, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(sent, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  }
  if (strcmp(what, "allgather") == 0) MPI_Allgather(sent, size, MPI_BYTE, received, size, MPI_BYTE, MPI_COMM_WORLD);
  if (strcmp(what, "allreduce") == 0) MPI_Allreduce(sent, received, size / 4, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  if (strcmp(what, "alltoall") == 0) MPI_Alltoall(sent, size, MPI_BYTE, received, size, MPI_BYTE, MPI_COMM_WORLD);
  if (strcmp(what, "bcast") == 0) MPI_Bcast(sent, size, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void go_wrong(const char* what, int rank) {
  if (strcmp(what, "deadlock") == 0 && rank > 0)
    MPI_Recv(received, 1, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (strcmp(what, "mismatch") == 0) MPI_Bcast(sent, 8 + rank, MPI_BYTE, 0, MPI_COMM_WORLD);
  if (rank != 1) return;
  if (strcmp(what, "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 9);
  if (strcmp(what, "exit") == 0) exit(7);
  if (strcmp(what, "crash") == 0) raise(SIGSEGV);
  if (strcmp(what, "stranger") == 0) MPI_Send(sent, 1, MPI_BYTE, 99, 0, MPI_COMM_WORLD);
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char* what = argv[1];
  const int number = argc > 2 ? atoi(argv[2]) : 0;
  exchange(what, rank, number);
  go_wrong(what, rank);
  if (strcmp(what, "late") == 0) {
    usleep((useconds_t)(rank * number));
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (strcmp(what, "spin") == 0) {
    for (const double end = MPI_Wtime() + number; MPI_Wtime() < end;) {
    }
  }
  for (volatile int left = number; strcmp(what, "compute") == 0 && left > 0;) left = left - 1;
  for (int nth = 2; strcmp(what, "echo") == 0 && rank == 0 && nth < argc; ++nth) printf("[%s]\n", argv[nth]);
  return MPI_Finalize();
}
