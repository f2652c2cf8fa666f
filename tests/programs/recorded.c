/* Programs for `collsim record`, on a real MPI: recorded MODE [COUNT]. tests/cli/recording.py derives what each sends.
 */

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { Most = 1 << 18, MostRanks = 64 };

static char out[Most];
static char in[Most];
static int rank;
static int ranks;
static int left;
static int right;

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void compute(double seconds) {
  for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
  }
}

/* Each rank sends its right neighbour one message of each size from 1 to 13 bytes, and two of 14. */
static void every_mode(void) {
  static char attached[1024];
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request requests[4];
  MPI_Buffer_attach(attached, sizeof attached);
  MPI_Irecv(in, Most, MPI_BYTE, MPI_ANY_SOURCE, 1, world, &requests[0]);
  MPI_Send(out, 1, MPI_BYTE, right, 1, world);
  MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
  MPI_Irecv(in, Most, MPI_BYTE, left, MPI_ANY_TAG, world, &requests[0]);
  MPI_Ssend(out, 2, MPI_BYTE, right, 2, world);
  for (int done = 0; !done;) MPI_Test(&requests[0], &done, MPI_STATUS_IGNORE);
  MPI_Bsend(out, 3, MPI_BYTE, right, 3, world);
  MPI_Recv(in, Most, MPI_BYTE, MPI_ANY_SOURCE, 3, world, MPI_STATUS_IGNORE);
  MPI_Sendrecv(out, 1, MPI_INT, right, 4, in, Most, MPI_BYTE, left, 4, world, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, 5, MPI_BYTE, right, 5, left, 5, world, MPI_STATUS_IGNORE);

  /* Received in the other order. */
  MPI_Isend(out, 6, MPI_BYTE, right, 6, world, &requests[0]);
  MPI_Issend(out, 7, MPI_BYTE, right, 7, world, &requests[1]);
  MPI_Irecv(in, 8, MPI_BYTE, left, 7, world, &requests[2]);
  MPI_Irecv(in + 8, 8, MPI_BYTE, left, 6, world, &requests[3]);
  int indices[4];
  for (int open = 4, ended = 0; open > 0; open -= ended)
    MPI_Waitsome(4, requests, &ended, indices, MPI_STATUSES_IGNORE);

  MPI_Datatype gapped;
  MPI_Type_vector(2, 1, 5, MPI_INT, &gapped);
  MPI_Type_commit(&gapped);
  MPI_Isend(out, 1, gapped, right, 8, world, &requests[0]);
  MPI_Irecv(in, 1, gapped, left, 8, world, &requests[1]);
  for (int nth = 0; nth < 2; ++nth) MPI_Waitany(2, requests, indices, MPI_STATUS_IGNORE);

  MPI_Isend(out, 9, MPI_BYTE, right, 9, world, &requests[0]);
  MPI_Request_free(&requests[0]);
  for (int found = 0; !found;) MPI_Iprobe(left, 9, world, &found, MPI_STATUS_IGNORE);
  MPI_Recv(in, 9, MPI_BYTE, left, 9, world, MPI_STATUS_IGNORE);

  MPI_Message message;
  MPI_Ibsend(out, 10, MPI_BYTE, right, 10, world, &requests[0]);
  MPI_Mprobe(left, 10, world, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 10, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  MPI_Irecv(in, 1, MPI_BYTE, left, 99, world, &requests[1]);
  MPI_Cancel(&requests[1]);
  MPI_Isend(out, 1, MPI_BYTE, MPI_PROC_NULL, 0, world, &requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);

  /* With one tag, on a copy of the world and on one with the ranks reversed. */
  MPI_Comm copy;
  MPI_Comm reversed;
  MPI_Comm_dup(world, &copy);
  MPI_Comm_split(world, 0, -rank, &reversed);
  MPI_Isend(out, 11, MPI_BYTE, right, 0, world, &requests[0]);
  MPI_Isend(out, 12, MPI_BYTE, right, 0, copy, &requests[1]);
  MPI_Isend(out, 13, MPI_BYTE, ranks - 1 - right, 0, reversed, &requests[2]);
  MPI_Recv(in, 13, MPI_BYTE, ranks - 1 - left, 0, reversed, MPI_STATUS_IGNORE);
  MPI_Recv(in, 12, MPI_BYTE, left, 0, copy, MPI_STATUS_IGNORE);
  MPI_Recv(in, 11, MPI_BYTE, left, 0, world, MPI_STATUS_IGNORE);
  for (int done = 0; !done;) MPI_Testall(3, requests, &done, MPI_STATUSES_IGNORE);

  MPI_Recv_init(in, 14, MPI_BYTE, left, 14, world, &requests[0]);
  MPI_Send_init(out, 14, MPI_BYTE, right, 14, world, &requests[1]);
  for (int turn = 0; turn < 2; ++turn) {
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Each block has 24 bytes, in place where MPI allows it. In the v forms, rank r's has 8 (r + 1). */
static void every_collective(void) {
  MPI_Comm world = MPI_COMM_WORLD;
  int counts[MostRanks];
  int own[MostRanks];
  int places[MostRanks];
  for (int peer = 0; peer < ranks; ++peer) {
    counts[peer] = peer + 1;
    own[peer] = rank + 1;
    places[peer] = peer * MostRanks;
  }
  void* const at_root = rank == 1 ? MPI_IN_PLACE : out;
  MPI_Barrier(world);
  MPI_Bcast(in, 3, MPI_DOUBLE, 1, world);
  MPI_Reduce(at_root, in, 3, MPI_DOUBLE, MPI_SUM, 1, world);
  MPI_Allreduce(MPI_IN_PLACE, in, 3, MPI_DOUBLE, MPI_SUM, world);
  MPI_Gather(at_root, 3, rank == 1 ? MPI_DATATYPE_NULL : MPI_DOUBLE, in, 3, rank == 1 ? MPI_DOUBLE : MPI_DATATYPE_NULL,
             1, world);
  MPI_Scatter(in, 3, MPI_DOUBLE, at_root, 3, MPI_DOUBLE, 1, world);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 3, MPI_DOUBLE, world);
  MPI_Alltoall(out, 3, MPI_DOUBLE, in, 3, MPI_DOUBLE, world);
  MPI_Scan(out, in, 3, MPI_DOUBLE, MPI_SUM, world);
  MPI_Exscan(out, in, 3, MPI_DOUBLE, MPI_SUM, world);
  MPI_Reduce_scatter_block(out, in, 3, MPI_DOUBLE, MPI_SUM, world);
  MPI_Gatherv(out, rank + 1, MPI_DOUBLE, in, rank == 1 ? counts : NULL, places, MPI_DOUBLE, 1, world);
  MPI_Scatterv(out, rank == 1 ? counts : NULL, places, MPI_DOUBLE, in, rank + 1, MPI_DOUBLE, 1, world);
  MPI_Allgatherv(out, rank + 1, MPI_DOUBLE, in, counts, places, MPI_DOUBLE, world);
  MPI_Alltoallv(out, counts, places, MPI_DOUBLE, in, own, places, MPI_DOUBLE, world);
  MPI_Reduce_scatter(out, in, counts, MPI_DOUBLE, MPI_SUM, world);

  MPI_Comm half;
  MPI_Request requests[3];
  MPI_Comm_split(world, rank % 2, rank, &half);
  MPI_Iallreduce(MPI_IN_PLACE, in, 3, MPI_DOUBLE, MPI_SUM, half, &requests[0]);
  MPI_Ibcast(in + 1024, 3, MPI_DOUBLE, 1, world, &requests[1]);
  MPI_Ialltoallv(out, counts, places, MPI_DOUBLE, in + 2048, own, places, MPI_DOUBLE, world, &requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
}

/* In each iteration: `seconds` of computation, times `growth` more on each further rank; `bytes` to both neighbours; a
 * sum. */
static void iterate(int iterations, int bytes, double seconds, double growth) {
  for (int iteration = 0; iteration < iterations; ++iteration) {
    MPI_Request requests[4];
    if (seconds > 0) compute(seconds * (1 + growth * rank));
    MPI_Irecv(in, bytes, MPI_BYTE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(in + bytes, bytes, MPI_BYTE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(out, bytes, MPI_BYTE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(out, bytes, MPI_BYTE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
}

/* Each rank in turn takes three times as long. */
static void jitter(int iterations) {
  for (int iteration = 0; iteration < iterations; ++iteration) {
    compute(iteration % ranks == rank ? 3e-3 : 1e-3);
    MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
}

static void serve(int rounds) {
  for (int round = 0; round < rounds * (rank == 0 ? ranks - 1 : 1); ++round) {
    if (rank == 0) MPI_Recv(in, 8, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank != 0) MPI_Send(out, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
  }
}

static void* barrier(void* unused) {
  MPI_Barrier(MPI_COMM_WORLD);
  return unused;
}

static void unrecordable(void) {
  MPI_Win window;
  void* memory = NULL;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, (void*)&memory, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 8, MPI_BYTE, right, 0, 8, MPI_BYTE, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, "written", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, rank, out, 1, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  pthread_t thread;
  pthread_create(&thread, NULL, barrier, NULL);
  pthread_join(thread, NULL);
}

int main(int argc, char** argv) {
  const char* mode = argv[1];
  const int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, strcmp(mode, "unrecordable") == 0 ? MPI_THREAD_SERIALIZED : MPI_THREAD_SINGLE,
                  &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  left = (rank + ranks - 1) % ranks;
  right = (rank + 1) % ranks;
  if (strcmp(mode, "messages") == 0) every_mode();
  if (strcmp(mode, "collectives") == 0) every_collective();
  if (strcmp(mode, "exchanges") == 0) iterate(count, 32768, 0, 0);
  if (strcmp(mode, "small") == 0) iterate(count, 8, 0, 0);
  if (strcmp(mode, "balanced") == 0) iterate(count, 32768, 1e-3, 0);
  if (strcmp(mode, "imbalanced") == 0) iterate(count, 32768, 1e-3, 1);
  if (strcmp(mode, "jitter") == 0) jitter(count);
  if (strcmp(mode, "server") == 0) serve(count);
  if (strcmp(mode, "unrecordable") == 0) unrecordable();
  if (strcmp(mode, "killed") == 0 && rank == 1) raise(SIGKILL);
  if (strcmp(mode, "unsafe") == 0) {
    MPI_Send(out, 64, MPI_BYTE, right, 0, MPI_COMM_WORLD);
    MPI_Recv(in, 64, MPI_BYTE, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 0) printf("%s on %d ranks\n", mode, ranks);
  MPI_Finalize();
  return strcmp(mode, "status") == 0 ? count : 0;
}
