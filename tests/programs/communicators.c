/* Calls on different communicators, and nonblocking collectives, must not meet. The argument names the check. */

#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) expect((condition), #condition, __LINE__)

enum { WAYS = 7, LONGEST = 20000, MostRanks = 16 };

static int rank;
static int ranks;
static int mistakes;

static void expect(int holds, const char* text, int line) {
  if (!holds && ++mistakes <= 5) printf("rank %d, line %d: %s\n", rank, line, text);
}

/* Communicators of all ranks in the same order, made in every way. */
static void make_alike(MPI_Comm* comms) {
  MPI_Group group = MPI_GROUP_NULL;
  const int periodic = 0;
  MPI_Comm_group(MPI_COMM_WORLD, &group);
  comms[0] = MPI_COMM_WORLD;
  MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
  MPI_Comm_dup(comms[1], &comms[2]);
  MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &comms[3]);
  MPI_Comm_create(MPI_COMM_WORLD, group, &comms[4]);
  MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comms[5]);
  MPI_Cart_create(MPI_COMM_WORLD, 1, &ranks, &periodic, 0, &comms[6]);
  MPI_Group_free(&group);
}

/* Two ranks use them in opposite orders, which small messages allow. The second round reuses freed handles. */
static void check_crossed(void) {
  for (int round = 0; round < 2; ++round) {
    MPI_Comm comms[WAYS];
    make_alike(comms);
    for (int turn = 0; turn < WAYS; ++turn) {
      const int way = rank == 0 ? turn : WAYS - 1 - turn;
      int value = rank == 0 ? 100 + way : 0;
      MPI_Bcast(&value, 1, MPI_INT, 0, comms[way]);
      EXPECT(value == 100 + way);
      if (rank == 0) MPI_Send(&way, 1, MPI_INT, 1, 0, comms[way]);
      if (rank == 1) MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[way], MPI_STATUS_IGNORE);
      EXPECT(rank == 0 || value == way);
    }
    for (int way = 1; way < WAYS; ++way) MPI_Comm_free(&comms[way]);
  }
}

static void cross_and_wait(int reduces) {
  MPI_Comm comms[WAYS];
  make_alike(comms);
  for (int turn = 0; turn < 2; ++turn) {
    int sum = 0;
    if (reduces) MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comms[(rank + turn) % 2]);
    if (!reduces) MPI_Barrier(comms[(rank + turn) % 2]);
  }
}

/* Short and long broadcasts are under way together, with the root first or last to enter. */
static void check_overlapping(int late_rank) {
  static int data[4][LONGEST];
  MPI_Request requests[4];
  if (rank == late_rank) usleep(1000);
  for (int nth = 0; nth < 4; ++nth) {
    data[nth][0] = rank == 0 ? nth + 1 : 0;
    MPI_Ibcast(data[nth], nth % 2 == 0 ? 1 : LONGEST, MPI_INT, 0, MPI_COMM_WORLD, &requests[nth]);
  }
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  for (int nth = 0; nth < 4; ++nth) EXPECT(data[nth][0] == nth + 1);
}

/* Does not commute: the result is the lowest rank's value. */
static void keep_left(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  memcpy(right, left, (size_t)*count * sizeof(int));
}

static void check_nonblocking(void) {
  check_overlapping(0);
  check_overlapping(1);

  MPI_Request requests[6];
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  if (rank == 1) usleep(1000);
  MPI_Ibarrier(MPI_COMM_WORLD, &requests[0]);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  EXPECT(MPI_Wtime() - start > 0.9e-3);

  const int own = rank + 1;
  int first = own;
  int up_to = 0;
  int below = 0;
  int share = 0;
  int gathered[MostRanks];
  int swapped[MostRanks];
  for (int other = 0; other < ranks; ++other) swapped[other] = 100 * rank + other;
  MPI_Op op = MPI_OP_NULL;
  MPI_Op_create(keep_left, 0, &op);
  MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, op, MPI_COMM_WORLD, &requests[0]);
  MPI_Op_free(&op);
  MPI_Iscan(&own, &up_to, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[1]);
  MPI_Iexscan(&own, &below, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[2]);
  MPI_Iallgather(&own, 1, MPI_INT, gathered, 1, MPI_INT, MPI_COMM_WORLD, &requests[3]);
  MPI_Ialltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, swapped, 1, MPI_INT, MPI_COMM_WORLD, &requests[4]);
  MPI_Waitall(5, requests, MPI_STATUSES_IGNORE);
  MPI_Ireduce_scatter_block(gathered, &share, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &requests[5]);
  MPI_Wait(&requests[5], MPI_STATUS_IGNORE);
  EXPECT(first == 1 && up_to == own * (own + 1) / 2 && (rank == 0 || below == rank * own / 2) && share == ranks * own);
  for (int other = 0; other < ranks; ++other)
    EXPECT(gathered[other] == other + 1 && swapped[other] == 100 * other + rank);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (strcmp(argv[1], "crossed") == 0) check_crossed();
  if (strcmp(argv[1], "crossed-barriers") == 0) cross_and_wait(0);
  if (strcmp(argv[1], "crossed-allreduces") == 0) cross_and_wait(1);
  if (strcmp(argv[1], "nonblocking") == 0) check_nonblocking();
  int all = 0;
  MPI_Reduce(&mistakes, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d mistakes\n", all);
  return MPI_Finalize();
}
