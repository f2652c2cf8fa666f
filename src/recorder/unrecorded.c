/* The calls that a replay cannot simulate. They are counted, and their time is not taken for computation. */

#include "recorder.h"

/* All their arguments are integers or pointers, of which the longest list has 13. Passing on more than a function has
 * does no harm on a 64-bit Linux, so one wrapper serves them all, also those that this MPI's header lacks. */
#define WORDS(type) \
  type a, type b, type c, type d, type e, type f, type g, type h, type i, type j, type k, type l, type m
#define COUNT(name)                                                                                              \
  __attribute__((visibility("default"))) int counted_##name(WORDS(intptr_t)) __asm__("PMPI_" #name);             \
  int counted_##name(WORDS(intptr_t)) {                                                                          \
    static struct Function function = {"MPI_" #name, 0, NULL};                                                   \
    if (function.real == NULL) find_real(&function);                                                             \
    const bool is_logged = enter_call(&function);                                                                \
    const int result = ((__typeof__(counted_##name)*)function.real)(WORDS());                                    \
    if (is_logged) (log_unrecorded(&function), leave_call());                                                    \
    return result;                                                                                               \
  }                                                                                                              \
  __attribute__((visibility("default"), alias("PMPI_" #name))) int also_counted_##name(WORDS(intptr_t)) __asm__( \
      "MPI_" #name);
#define COUNT_PAIR(before, one, other, after) COUNT(before##one##after) COUNT(before##other##after)

/* clang-format off */

/* One-sided communication. */
COUNT(Put) COUNT(Get) COUNT(Accumulate) COUNT(Get_accumulate) COUNT(Fetch_and_op) COUNT(Compare_and_swap)
COUNT(Rput) COUNT(Rget) COUNT(Raccumulate) COUNT(Rget_accumulate)
COUNT(Win_create) COUNT(Win_create_dynamic) COUNT(Win_allocate) COUNT(Win_allocate_shared) COUNT(Win_free)
COUNT(Win_fence) COUNT(Win_start) COUNT(Win_complete) COUNT(Win_wait) COUNT(Win_lock) COUNT(Win_unlock)
COUNT(Win_lock_all) COUNT(Win_unlock_all) COUNT(Win_flush) COUNT(Win_flush_all) COUNT(Win_flush_local)

/* MPI-IO. */
COUNT(File_open) COUNT(File_close) COUNT(File_sync) COUNT(File_set_view) COUNT(File_set_size)
COUNT_PAIR(File_, read, write, ) COUNT_PAIR(File_, read, write, _at) COUNT_PAIR(File_, read, write, _all)
COUNT_PAIR(File_, read, write, _at_all) COUNT_PAIR(File_, read, write, _shared) COUNT_PAIR(File_, read, write, _ordered)
COUNT_PAIR(File_, read, write, _all_begin) COUNT_PAIR(File_, read, write, _at_all_begin)
COUNT_PAIR(File_i, read, write, ) COUNT_PAIR(File_i, read, write, _at) COUNT_PAIR(File_i, read, write, _all)
COUNT_PAIR(File_i, read, write, _at_all) COUNT_PAIR(File_i, read, write, _shared)

/* Neighbourhood collectives, and new processes. */
COUNT_PAIR(, N, In, eighbor_allgather) COUNT_PAIR(, N, In, eighbor_allgatherv) COUNT_PAIR(, N, In, eighbor_alltoall)
COUNT_PAIR(, N, In, eighbor_alltoallv) COUNT_PAIR(, N, In, eighbor_alltoallw)
COUNT(Comm_spawn) COUNT(Comm_spawn_multiple) COUNT(Intercomm_create)

#if MPI_VERSION >= 4
/* Partitioned messages, persistent collectives, and counts beyond an int. */
COUNT(Isendrecv) COUNT(Isendrecv_replace) COUNT(Psend_init) COUNT(Precv_init)
COUNT(Barrier_init) COUNT(Scan_init) COUNT(Exscan_init) COUNT(Scan_c) COUNT(Exscan_c)
COUNT_PAIR(Bcast, _init, _c, ) COUNT_PAIR(Reduce, _init, _c, ) COUNT_PAIR(Allreduce, _init, _c, )
COUNT_PAIR(Gather, _init, _c, ) COUNT_PAIR(Gatherv, _init, _c, ) COUNT_PAIR(Scatter, _init, _c, )
COUNT_PAIR(Scatterv, _init, _c, ) COUNT_PAIR(Allgather, _init, _c, ) COUNT_PAIR(Allgatherv, _init, _c, )
COUNT_PAIR(Alltoall, _init, _c, ) COUNT_PAIR(Alltoallv, _init, _c, ) COUNT_PAIR(Alltoallw, _init, _c, )
COUNT_PAIR(Reduce_scatter, _init, _c, ) COUNT_PAIR(Reduce_scatter_block, _init, _c, )
COUNT_PAIR(, S, Is, end_c) COUNT_PAIR(, Ss, Iss, end_c) COUNT_PAIR(, R, Ir, ecv_c) COUNT_PAIR(, M, Im, recv_c)
COUNT(Sendrecv_c) COUNT(Send_init_c) COUNT(Recv_init_c) COUNT(Ibcast_c) COUNT(Iallreduce_c) COUNT(Ialltoall_c)
#endif
