/* Collectives, and the calls that make communicators. Arguments that MPI ignores, off the root or with MPI_IN_PLACE,
 * may be invalid and are never read. */

#include "recorder.h"

/* The call being logged. Of an intercommunicator nothing is. */
static struct LogEntry call;
static int rank;
static int ranks;

static bool begin(MPI_Comm comm, int root) {
  call = (struct LogEntry){.kind = LogCollective, .communicator = number_of(comm), .peer = root};
  PMPI_Comm_rank(comm, &rank);
  PMPI_Comm_size(comm, &ranks);
  return call.communicator != 0;
}

static void own_block(int count, MPI_Datatype type) { call.first = bytes_of(count, type); }

static void all_blocks(const int* counts, MPI_Datatype type) {
  own_block(counts[rank], type);
  for (int peer = 0; peer < ranks; ++peer) call.second += bytes_of(counts[peer], type);
}

/* `types` has one for each peer if `type_step` is 1, and one for all if it is 0. */
static uint64_t log_blocks(uint16_t kind, const int* counts, const MPI_Datatype* types, int type_step) {
  uint64_t sum = 0;
  for (int peer = 0; peer < ranks; ++peer, types += type_step) {
    const uint64_t bytes = bytes_of(counts[peer], *types);
    log_entry((struct LogEntry){.kind = kind, .first = bytes});
    sum += bytes;
  }
  return sum;
}

static void blocks_of_pairs(const void* data, const int* counts, const MPI_Datatype* types, const int* into_counts,
                            const MPI_Datatype* into_types, int type_step) {
  const bool is_in_place = data == MPI_IN_PLACE;
  call.first =
      log_blocks(LogBlockSent, is_in_place ? into_counts : counts, is_in_place ? into_types : types, type_step);
  call.second = log_blocks(LogBlockReceived, into_counts, into_types, type_step);
}

static void start(MPI_Request handle) {
  struct LogEntry end = call;
  call.kind = LogStartCollective;
  end.kind = LogCollectiveEnded;
  add_request(handle, call, end, false);
}

#define LIST(...) __VA_ARGS__
/* Both forms of a collective. `sizes` fills in `call`. */
#define WRAP_COLLECTIVE(name, started_name, parameters, arguments, root, sizes)           \
  WRAP(name, parameters, arguments, if (begin(comm, root)) sizes; log_entry(call))        \
  WRAP(started_name, (LIST parameters, MPI_Request * request), (LIST arguments, request), \
       if (begin(comm, root)) sizes;                                                      \
       start(*request))

#define BLOCKS const void *data, int count, MPI_Datatype type, void *into, int into_count, MPI_Datatype into_type
#define INTO_UNEVEN void *into, const int *into_counts, const int *into_places, MPI_Datatype into_type
#define REDUCTION const void *data, void *into, int count, MPI_Datatype type, MPI_Op op
#define WRAP_REDUCTION(name, started_name)                                                                \
  WRAP_COLLECTIVE(name, started_name, (REDUCTION, MPI_Comm comm), (data, into, count, type, op, comm), 0, \
                  own_block(count, type))

WRAP_COLLECTIVE(Barrier, Ibarrier, (MPI_Comm comm), (comm), 0, (void)0)
WRAP_COLLECTIVE(Bcast, Ibcast, (void* data, int count, MPI_Datatype type, int root, MPI_Comm comm),
                (data, count, type, root, comm), root, own_block(count, type))
WRAP_COLLECTIVE(Reduce, Ireduce, (REDUCTION, int root, MPI_Comm comm), (data, into, count, type, op, root, comm), root,
                own_block(count, type))
WRAP_REDUCTION(Allreduce, Iallreduce)
WRAP_REDUCTION(Scan, Iscan)
WRAP_REDUCTION(Exscan, Iexscan)
WRAP_REDUCTION(Reduce_scatter_block, Ireduce_scatter_block)
WRAP_COLLECTIVE(Reduce_scatter, Ireduce_scatter,
                (const void* data, void* into, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm),
                (data, into, counts, type, op, comm), 0, all_blocks(counts, type))
WRAP_COLLECTIVE(Gather, Igather, (BLOCKS, int root, MPI_Comm comm),
                (data, count, type, into, into_count, into_type, root, comm), root,
                rank == root ? own_block(into_count, into_type) : own_block(count, type))
WRAP_COLLECTIVE(Scatter, Iscatter, (BLOCKS, int root, MPI_Comm comm),
                (data, count, type, into, into_count, into_type, root, comm), root,
                rank == root ? own_block(count, type) : own_block(into_count, into_type))
WRAP_COLLECTIVE(Allgather, Iallgather, (BLOCKS, MPI_Comm comm), (data, count, type, into, into_count, into_type, comm),
                0, own_block(into_count, into_type))
WRAP_COLLECTIVE(Alltoall, Ialltoall, (BLOCKS, MPI_Comm comm), (data, count, type, into, into_count, into_type, comm), 0,
                own_block(into_count, into_type))
WRAP_COLLECTIVE(Gatherv, Igatherv,
                (const void* data, int count, MPI_Datatype type, INTO_UNEVEN, int root, MPI_Comm comm),
                (data, count, type, into, into_counts, into_places, into_type, root, comm), root,
                rank == root ? all_blocks(into_counts, into_type) : own_block(count, type))
WRAP_COLLECTIVE(Scatterv, Iscatterv,
                (const void* data, const int* counts, const int* places, MPI_Datatype type, void* into, int into_count,
                 MPI_Datatype into_type, int root, MPI_Comm comm),
                (data, counts, places, type, into, into_count, into_type, root, comm), root,
                rank == root ? all_blocks(counts, type) : own_block(into_count, into_type))
WRAP_COLLECTIVE(Allgatherv, Iallgatherv, (const void* data, int count, MPI_Datatype type, INTO_UNEVEN, MPI_Comm comm),
                (data, count, type, into, into_counts, into_places, into_type, comm), 0,
                all_blocks(into_counts, into_type))
WRAP_COLLECTIVE(Alltoallv, Ialltoallv,
                (const void* data, const int* counts, const int* places, MPI_Datatype type, INTO_UNEVEN, MPI_Comm comm),
                (data, counts, places, type, into, into_counts, into_places, into_type, comm), 0,
                blocks_of_pairs(data, counts, &type, into_counts, &into_type, 0))
WRAP_COLLECTIVE(Alltoallw, Ialltoallw,
                (const void* data, const int* counts, const int* places, const MPI_Datatype* types, void* into,
                 const int* into_counts, const int* into_places, const MPI_Datatype* into_types, MPI_Comm comm),
                (data, counts, places, types, into, into_counts, into_places, into_types, comm), 0,
                blocks_of_pairs(data, counts, types, into_counts, into_types, 1))

/* Communicators with the same members are told apart by the order in which they are made. One that is made in another
 * way gets its number when it is first used. */
static void log_creation(MPI_Comm from, MPI_Comm made) {
  begin(from, 0);
  log_entry(call);
  if (made != MPI_COMM_NULL) number_of(made);
}

#define WRAP_CREATION(name, parameters, arguments) \
  WRAP(name, (MPI_Comm comm, LIST parameters), (comm, LIST arguments), log_creation(comm, *made))

WRAP_CREATION(Comm_dup, (MPI_Comm * made), (made))
WRAP_CREATION(Comm_dup_with_info, (MPI_Info info, MPI_Comm* made), (info, made))
WRAP_CREATION(Comm_create, (MPI_Group group, MPI_Comm* made), (group, made))
WRAP_CREATION(Comm_split, (int colour, int key, MPI_Comm* made), (colour, key, made))
WRAP_CREATION(Comm_split_type, (int kind, int key, MPI_Info info, MPI_Comm* made), (kind, key, info, made))
WRAP_CREATION(Cart_create, (int dimensions, const int* extents, const int* periods, int reorder, MPI_Comm* made),
              (dimensions, extents, periods, reorder, made))
WRAP_CREATION(Cart_sub, (const int* kept, MPI_Comm* made), (kept, made))
WRAP(Comm_create_group, (MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* made), (comm, group, tag, made),
     if (*made != MPI_COMM_NULL) log_creation(*made, *made))
