/* Calls MPI's collectives in many forms, and checks their results against sums that it works out itself. It runs under
 * `collsim exec`, and under a real MPI with exported settings. The arguments are the counts of ints to try. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int mistakes = 0;

/* One communicator and count, with room for twice that many ints for each rank. */
typedef struct {
  MPI_Comm comm;
  int rank, ranks, count;
  int *in, *out, *counts, *places;
} Bench;

static int value(int rank, int nth) { return 1 + rank * 31 + nth % 1009; }
static int sum_below(int rank, int nth) { return rank * (1 + nth % 1009) + 31 * rank * (rank - 1) / 2; }

static void expect(const Bench* b, const char* what, int got, int wanted) {
  if (got != wanted && mistakes++ == 0)
    printf("%s of %d on rank %d of %d: %d, not %d\n", what, b->count, b->rank, b->ranks, got, wanted);
}

/* Fills the buffers anew, and returns the one to send. */
static const void* prepare(const Bench* b, int in_place) {
  for (int nth = 0; nth < 2 * b->count * b->ranks; ++nth) {
    b->in[nth] = value(b->rank, nth);
    b->out[nth] = in_place ? b->in[nth] : -1;
  }
  return in_place ? MPI_IN_PLACE : b->in;
}

/* An operation that does not commute: it keeps its left operand. */
static void keep_left(void* left, void* right, int* count, MPI_Datatype* type) {
  (void)type;
  memcpy(right, left, (size_t)*count * sizeof(int));
}

static void reductions(const Bench* b, int in_place, MPI_Op left) {
  const int root = b->ranks - 1;
  MPI_Allreduce(prepare(b, in_place), b->out, b->count, MPI_INT, MPI_SUM, b->comm);
  for (int nth = 0; nth < b->count; ++nth) expect(b, "allreduce", b->out[nth], sum_below(b->ranks, nth));
  MPI_Allreduce(prepare(b, in_place), b->out, b->count, MPI_INT, left, b->comm);
  for (int nth = 0; nth < b->count; ++nth) expect(b, "ordered allreduce", b->out[nth], value(0, nth));
  MPI_Reduce(prepare(b, 0), b->out, b->count, MPI_INT, left, root, b->comm);
  for (int nth = 0; nth < b->count && b->rank == root; ++nth) expect(b, "ordered reduce", b->out[nth], value(0, nth));
  MPI_Reduce(prepare(b, in_place && b->rank == 0), b->out, b->count, MPI_INT, MPI_SUM, 0, b->comm);
  for (int nth = 0; nth < b->count && b->rank == 0; ++nth) expect(b, "reduce", b->out[nth], sum_below(b->ranks, nth));
  MPI_Scan(prepare(b, in_place), b->out, b->count, MPI_INT, MPI_SUM, b->comm);
  for (int nth = 0; nth < b->count; ++nth) expect(b, "scan", b->out[nth], sum_below(b->rank + 1, nth));
  MPI_Exscan(prepare(b, in_place), b->out, b->count, MPI_INT, MPI_SUM, b->comm);
  for (int nth = 0; nth < b->count && b->rank > 0; ++nth) expect(b, "exscan", b->out[nth], sum_below(b->rank, nth));
  MPI_Reduce_scatter_block(prepare(b, in_place), b->out, b->count, MPI_INT, MPI_SUM, b->comm);
  for (int nth = 0; nth < b->count; ++nth)
    expect(b, "reduce_scatter_block", b->out[nth], sum_below(b->ranks, b->rank * b->count + nth));
  MPI_Reduce_scatter(prepare(b, in_place), b->out, b->counts, MPI_INT, MPI_SUM, b->comm);
  int first = 0;
  for (int other = 0; other < b->rank; ++other) first += b->counts[other];
  for (int nth = 0; nth < b->counts[b->rank]; ++nth)
    expect(b, "reduce_scatter", b->out[nth], sum_below(b->ranks, first + nth));
}

static void expect_blocks(const Bench* b, const char* what, int first, int step) {
  for (int nth = 0; nth < b->count * b->ranks; ++nth)
    expect(b, what, b->out[nth], value(nth / b->count, first + nth / b->count * step + nth % b->count));
}

static void equal_blocks(const Bench* b, int in_place) {
  const int root = b->ranks / 2;
  const int step = in_place ? b->count : 0;
  MPI_Allgather(prepare(b, in_place), b->count, MPI_INT, b->out, b->count, MPI_INT, b->comm);
  expect_blocks(b, "allgather", 0, step);
  MPI_Alltoall(prepare(b, in_place), b->count, MPI_INT, b->out, b->count, MPI_INT, b->comm);
  expect_blocks(b, "alltoall", b->rank * b->count, 0);
  prepare(b, in_place);
  MPI_Gather(in_place && b->rank == root ? MPI_IN_PLACE : b->in + b->rank * step, b->count, MPI_INT, b->out, b->count,
             MPI_INT, root, b->comm);
  if (b->rank == root) expect_blocks(b, "gather", 0, step);
  const int stays = in_place && b->rank == root;
  MPI_Scatter(prepare(b, 0), b->count, MPI_INT, stays ? MPI_IN_PLACE : b->out, b->count, MPI_INT, root, b->comm);
  for (int nth = 0; nth < b->count && !stays; ++nth)
    expect(b, "scatter", b->out[nth], value(root, b->rank * b->count + nth));
}

static void expect_uneven(const Bench* b, const char* what, int first) {
  for (int other = 0; other < b->ranks; ++other) {
    for (int nth = 0; nth < 2 * b->count; ++nth)
      expect(b, what, b->out[b->places[other] + nth], nth < b->counts[other] ? value(other, first + nth) : -1);
  }
}

static void uneven_blocks(const Bench* b) {
  const int own = b->counts[b->rank];
  MPI_Allgatherv(prepare(b, 0), own, MPI_INT, b->out, b->counts, b->places, MPI_INT, b->comm);
  expect_uneven(b, "allgatherv", 0);
  MPI_Gatherv(prepare(b, 0), own, MPI_INT, b->out, b->counts, b->places, MPI_INT, 0, b->comm);
  if (b->rank == 0) expect_uneven(b, "gatherv", 0);
  MPI_Scatterv(prepare(b, 0), b->counts, b->places, MPI_INT, b->out, own, MPI_INT, 0, b->comm);
  for (int nth = 0; nth < own; ++nth) expect(b, "scatterv", b->out[nth], value(0, b->places[b->rank] + nth));
  int* sent = malloc((size_t)b->ranks * sizeof(int));
  for (int other = 0; other < b->ranks; ++other) sent[other] = own;
  MPI_Alltoallv(prepare(b, 0), sent, b->places, MPI_INT, b->out, b->counts, b->places, MPI_INT, b->comm);
  expect_uneven(b, "alltoallv", b->places[b->rank]);
  free(sent);
}

/* The root sends every other int, and the others take them side by side. */
static void broadcasts(const Bench* b) {
  const int root = b->ranks - 1;
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_vector(b->count, 1, 2, MPI_INT, &spaced);
  MPI_Type_commit(&spaced);
  prepare(b, 1);
  MPI_Bcast(b->out, b->rank == root ? 1 : b->count, b->rank == root ? spaced : MPI_INT, root, b->comm);
  for (int nth = 0; nth < b->count && b->rank != root; ++nth) expect(b, "bcast", b->out[nth], value(root, 2 * nth));
  MPI_Type_free(&spaced);

  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(prepare(b, 0), b->out, b->count, MPI_INT, MPI_SUM, b->comm, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int nth = 0; nth < b->count; ++nth) expect(b, "iallreduce", b->out[nth], sum_below(b->ranks, nth));
}

static void try_all(MPI_Comm comm, int count, MPI_Op left) {
  Bench b = {.comm = comm, .count = count};
  MPI_Comm_rank(comm, &b.rank);
  MPI_Comm_size(comm, &b.ranks);
  b.in = calloc(2 * (size_t)count * (size_t)b.ranks + 1, sizeof(int));
  b.out = calloc(2 * (size_t)count * (size_t)b.ranks + 1, sizeof(int));
  b.counts = calloc((size_t)b.ranks, sizeof(int));
  b.places = calloc((size_t)b.ranks, sizeof(int));
  /* Some blocks are empty, and they lie in reverse order with gaps between them. */
  for (int other = 0; other < b.ranks; ++other) {
    b.counts[other] = (other + 1) % 3 * count;
    b.places[other] = (b.ranks - 1 - other) * 2 * count;
  }
  /* No collective may disturb this receive. On one rank, MPICH 4.0.2 lets an all-to-all do so. */
  int mail = 0;
  MPI_Request waiting = MPI_REQUEST_NULL;
  MPI_Irecv(&mail, 1, MPI_INT, MPI_ANY_SOURCE, b.ranks > 1 ? MPI_ANY_TAG : 777, comm, &waiting);
  for (int in_place = 0; in_place < 2; ++in_place) {
    reductions(&b, in_place, left);
    equal_blocks(&b, in_place);
  }
  uneven_blocks(&b);
  broadcasts(&b);
  MPI_Send(&b.rank, 1, MPI_INT, (b.rank + 1) % b.ranks, 777, comm);
  MPI_Wait(&waiting, MPI_STATUS_IGNORE);
  expect(&b, "a message", mail, (b.rank + b.ranks - 1) % b.ranks);
  MPI_Barrier(comm);
  free(b.in);
  free(b.out);
  free(b.counts);
  free(b.places);
}

int main(int argc, char** argv) {
  int rank = 0;
  MPI_Op left = MPI_OP_NULL;
  MPI_Comm part = MPI_COMM_NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Op_create(keep_left, 0, &left);
  for (int nth = 1; nth < argc; ++nth) {
    try_all(MPI_COMM_WORLD, (int)strtol(argv[nth], NULL, 10), left);
    MPI_Comm_split(MPI_COMM_WORLD, rank % (nth + 2) == 0, -rank, &part);
    try_all(part, (int)strtol(argv[nth], NULL, 10), left);
    MPI_Comm_free(&part);
  }
  int all = 0;
  MPI_Reduce(&mistakes, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%d mistakes\n", all);
  MPI_Op_free(&left);
  MPI_Finalize();
  return mistakes > 0;
}
