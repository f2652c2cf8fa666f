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

/* Passes numbers down a line of ranks, whose ends talk to MPI_PROC_NULL. The first rank runs far ahead. */
static void persist(int rank, int ranks) {
  int given = 0;
  int taken = 0;
  MPI_Request requests[2];
  MPI_Send_init(&given, 1, MPI_INT, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Recv_init(&taken, 1, MPI_INT, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[1]);
  int sum = 0;
  for (given = 1; given <= 100; ++given) {
    MPI_Startall(2, requests);
    for (int left = 2; left > 0;) {
      int which = 0;
      int is_done = 1;
      if (given % 3 == 0) MPI_Waitany(2, requests, &which, MPI_STATUS_IGNORE);
      if (given % 3 == 1) MPI_Testany(2, requests, &which, &is_done, MPI_STATUS_IGNORE);
      if (given % 3 == 2) MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      if (which == MPI_UNDEFINED && is_done) MPI_Abort(MPI_COMM_WORLD, 1);
      left -= is_done;
    }
    sum += taken;
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  if (rank == ranks - 1) printf("sum %d\n", sum);
}

static void tell_of_node(int rank) {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int sum = 0;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, node);
  char name[MPI_MAX_PROCESSOR_NAME];
  int length = 0;
  MPI_Get_processor_name(name, &length);
  printf("%d: %s %d\n", rank, name, sum);
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* what = argv[1];
  const int number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
  exchange(what, rank, number);
  go_wrong(what, rank);
  if (strcmp(what, "persist") == 0) persist(rank, ranks);
  if (strcmp(what, "node") == 0) tell_of_node(rank);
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
