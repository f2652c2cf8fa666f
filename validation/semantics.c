/* Checks, on a real MPI, what exported settings could break: that a barrier waits, that it leaves pending nonblocking
 * collectives alone, and the results of blocking, nonblocking, neighbourhood and intercommunicator collectives.
 * The arguments are the number of nodes that the ranks must be on, then the counts of ints to try. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MostRanks = 64 };

static int mistakes = 0;

typedef struct {
  MPI_Comm comm;
  int rank, ranks, count, is_blocking;
  int *in, *out;
  int counts[MostRanks], places[MostRanks], byte_places[MostRanks];
  MPI_Datatype types[MostRanks];
} Bench;

static int value(int rank, int nth) { return 1 + rank * 31 + nth % 1009; }
static int sum_below(int rank, int nth) { return rank * (1 + nth % 1009) + 31 * rank * (rank - 1) / 2; }

static void expect(const char* what, int holds) {
  if (!holds && mistakes++ == 0) printf("wrong: %s\n", what);
}

static void prepare(const Bench* b) {
  for (int nth = 0; nth < b->count * b->ranks; ++nth) {
    b->in[nth] = value(b->rank, nth);
    b->out[nth] = -1;
  }
}

/* MPI's checker does not know most of the nonblocking collectives. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker) */

/* A nonblocking call is still pending during a barrier, whose messages must not be taken for its own. */
static void finish(const Bench* b, MPI_Request* request) {
  MPI_Barrier(b->comm);
  MPI_Wait(request, MPI_STATUS_IGNORE);
}

#define CALL(b, blocking, nonblocking, ...)                \
  do {                                                     \
    MPI_Request request = MPI_REQUEST_NULL;                \
    prepare(b);                                            \
    if ((b)->is_blocking) {                                \
      MPI_##blocking(__VA_ARGS__, (b)->comm);              \
    } else {                                               \
      MPI_##nonblocking(__VA_ARGS__, (b)->comm, &request); \
      finish(b, &request);                                 \
    }                                                      \
  } while (0)

/* Block `block` of the result holds what `source` had from `first` on. */
static void expect_block(const Bench* b, const char* what, int block, int source, int first) {
  for (int nth = 0; nth < b->count; ++nth) expect(what, b->out[block * b->count + nth] == value(source, first + nth));
}

static void expect_blocks(const Bench* b, const char* what, int first) {
  for (int other = 0; other < b->ranks; ++other) expect_block(b, what, other, other, first);
}

static void expect_sums(const Bench* b, const char* what, int ranks, int first) {
  for (int nth = 0; nth < b->count; ++nth) expect(what, b->out[nth] == sum_below(ranks, first + nth));
}

static void reductions(const Bench* b) {
  CALL(b, Allreduce, Iallreduce, b->in, b->out, b->count, MPI_INT, MPI_SUM);
  expect_sums(b, "allreduce", b->ranks, 0);
  CALL(b, Reduce, Ireduce, b->in, b->out, b->count, MPI_INT, MPI_SUM, 1);
  if (b->rank == 1) expect_sums(b, "reduce", b->ranks, 0);
  CALL(b, Scan, Iscan, b->in, b->out, b->count, MPI_INT, MPI_SUM);
  expect_sums(b, "scan", b->rank + 1, 0);
  CALL(b, Exscan, Iexscan, b->in, b->out, b->count, MPI_INT, MPI_SUM);
  if (b->rank > 0) expect_sums(b, "exscan", b->rank, 0);
  CALL(b, Reduce_scatter, Ireduce_scatter, b->in, b->out, b->counts, MPI_INT, MPI_SUM);
  expect_sums(b, "reduce_scatter", b->ranks, b->rank * b->count);
  CALL(b, Reduce_scatter_block, Ireduce_scatter_block, b->in, b->out, b->count, MPI_INT, MPI_SUM);
  expect_sums(b, "reduce_scatter_block", b->ranks, b->rank * b->count);
}

static void rooted(const Bench* b) {
  const int root = b->ranks - 1;
  CALL(b, Bcast, Ibcast, b->rank == root ? b->in : b->out, b->count, MPI_INT, root);
  if (b->rank != root) expect_block(b, "bcast", 0, root, 0);
  CALL(b, Gather, Igather, b->in, b->count, MPI_INT, b->out, b->count, MPI_INT, root);
  if (b->rank == root) expect_blocks(b, "gather", 0);
  CALL(b, Gatherv, Igatherv, b->in, b->count, MPI_INT, b->out, b->counts, b->places, MPI_INT, root);
  if (b->rank == root) expect_blocks(b, "gatherv", 0);
  CALL(b, Scatter, Iscatter, b->in, b->count, MPI_INT, b->out, b->count, MPI_INT, root);
  expect_block(b, "scatter", 0, root, b->rank * b->count);
  CALL(b, Scatterv, Iscatterv, b->in, b->counts, b->places, MPI_INT, b->out, b->count, MPI_INT, root);
  expect_block(b, "scatterv", 0, root, b->rank * b->count);
}

/* These also suit an intercommunicator of equal groups. */
static void unrooted(const Bench* b) {
  const int own = b->rank * b->count;
  CALL(b, Allgather, Iallgather, b->in, b->count, MPI_INT, b->out, b->count, MPI_INT);
  expect_blocks(b, "allgather", 0);
  CALL(b, Allgatherv, Iallgatherv, b->in, b->count, MPI_INT, b->out, b->counts, b->places, MPI_INT);
  expect_blocks(b, "allgatherv", 0);
  CALL(b, Alltoall, Ialltoall, b->in, b->count, MPI_INT, b->out, b->count, MPI_INT);
  expect_blocks(b, "alltoall", own);
  CALL(b, Alltoallv, Ialltoallv, b->in, b->counts, b->places, MPI_INT, b->out, b->counts, b->places, MPI_INT);
  expect_blocks(b, "alltoallv", own);
  CALL(b, Alltoallw, Ialltoallw, b->in, b->counts, b->byte_places, b->types, b->out, b->counts, b->byte_places,
       b->types);
  expect_blocks(b, "alltoallw", own);
}

/* On a ring, where each rank hears from the one before it. */
static void neighbors(Bench b) {
  const int before = (b.rank + b.ranks - 1) % b.ranks;
  const int after = (b.rank + 1) % b.ranks;
  const int weight = 1;
  const MPI_Aint start = 0;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &before, &weight, 1, &after, &weight, MPI_INFO_NULL, 0, &b.comm);
  CALL(&b, Neighbor_allgather, Ineighbor_allgather, b.in, b.count, MPI_INT, b.out, b.count, MPI_INT);
  expect_block(&b, "neighbor_allgather", 0, before, 0);
  CALL(&b, Neighbor_allgatherv, Ineighbor_allgatherv, b.in, b.count, MPI_INT, b.out, b.counts, b.places, MPI_INT);
  expect_block(&b, "neighbor_allgatherv", 0, before, 0);
  CALL(&b, Neighbor_alltoall, Ineighbor_alltoall, b.in, b.count, MPI_INT, b.out, b.count, MPI_INT);
  expect_block(&b, "neighbor_alltoall", 0, before, 0);
  CALL(&b, Neighbor_alltoallv, Ineighbor_alltoallv, b.in, b.counts, b.places, MPI_INT, b.out, b.counts, b.places,
       MPI_INT);
  expect_block(&b, "neighbor_alltoallv", 0, before, 0);
  CALL(&b, Neighbor_alltoallw, Ineighbor_alltoallw, b.in, b.counts, &start, b.types, b.out, b.counts, &start, b.types);
  expect_block(&b, "neighbor_alltoallw", 0, before, 0);
  MPI_Comm_free(&b.comm);
}

/* The even ranks and the odd ones. */
static void between_groups(Bench b) {
  const int is_odd = b.rank % 2;
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, is_odd, b.rank, &group);
  MPI_Intercomm_create(group, 0, MPI_COMM_WORLD, !is_odd, 0, &b.comm);
  b.rank /= 2;
  b.ranks /= 2;
  const int root = is_odd ? 0 : b.rank == 0 ? MPI_ROOT : MPI_PROC_NULL;
  CALL(&b, Bcast, Ibcast, is_odd ? b.out : b.in, b.count, MPI_INT, root);
  if (is_odd) expect_block(&b, "bcast between groups", 0, 0, 0);
  CALL(&b, Allreduce, Iallreduce, b.in, b.out, b.count, MPI_INT, MPI_SUM);
  expect_sums(&b, "allreduce between groups", b.ranks, 0);
  unrooted(&b);
  MPI_Comm_free(&b.comm);
  MPI_Comm_free(&group);
}

/* All ranks are on one computer, and so read the same clock. */
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Each rank in turn comes late, and nobody may leave before it has come. */
static void barrier_waits(const Bench* b) {
  const struct timespec delay = {.tv_nsec = 20000000};
  for (int late = 0; late < b->ranks; ++late) {
    if (b->rank == late) nanosleep(&delay, NULL);
    double came = now();
    if (b->is_blocking) {
      MPI_Barrier(b->comm);
    } else {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Ibarrier(b->comm, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    const double left = now();
    MPI_Bcast(&came, 1, MPI_DOUBLE, late, b->comm);
    expect("a barrier did not wait", left >= came);
  }
}

static void try_all(int count, int is_blocking) {
  Bench b = {.count = count, .is_blocking = is_blocking};
  /* Open MPI 5 deadlocks if its first barrier comes during MPI_Comm_idup. The nonblocking one keeps the number of
   * barriers and of nonblocking calls equal, which is when their tags can collide. A new communicator starts so too. */
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_idup(MPI_COMM_WORLD, &b.comm, &request);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_rank(b.comm, &b.rank);
  MPI_Comm_size(b.comm, &b.ranks);
  b.in = calloc((size_t)count * (size_t)b.ranks, sizeof(int));
  b.out = calloc((size_t)count * (size_t)b.ranks, sizeof(int));
  for (int other = 0; other < b.ranks; ++other) {
    b.counts[other] = count;
    b.places[other] = other * count;
    b.byte_places[other] = other * count * (int)sizeof(int);
    b.types[other] = MPI_INT;
  }
  rooted(&b);
  reductions(&b);
  unrooted(&b);
  neighbors(b);
  if (b.ranks % 2 == 0) between_groups(b);
  if (count == 1) barrier_waits(&b);
  free(b.in);
  free(b.out);
  MPI_Comm_free(&b.comm);
}

/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

static int node_count(void) {
  MPI_Comm node = MPI_COMM_NULL;
  int place = 0;
  int nodes = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &place);
  MPI_Comm_free(&node);
  const int is_leader = place == 0;
  MPI_Allreduce(&is_leader, &nodes, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return nodes;
}

int main(int argc, char** argv) {
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc < 3 || ranks < 2 || ranks > MostRanks) MPI_Abort(MPI_COMM_WORLD, 2);
  expect("the number of nodes", node_count() == (int)strtol(argv[1], NULL, 10));
  for (int nth = 2; nth < argc; ++nth) {
    for (int is_blocking = 0; is_blocking < 2; ++is_blocking) try_all((int)strtol(argv[nth], NULL, 10), is_blocking);
  }
  MPI_Finalize();
  return mistakes > 0;
}
