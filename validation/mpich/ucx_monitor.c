/* Tells ../openmpi/oracle.cpp of each message that MPICH hands to UCX, as Open MPI's monitoring component would. */

#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stdint.h>

enum { MostRanks = 64 };

typedef void* Send(void* endpoint, const void* buffer, size_t bytes, uint64_t tag, const void* options);
typedef unsigned Progress(void* worker);

/* Absent in any other program. */
__attribute__((weak)) void mca_common_monitoring_record_pml(int peer, size_t bytes, int tag);

static void* endpoints[MostRanks];
static void* last_endpoint;

static void record(void* endpoint, size_t bytes) {
  last_endpoint = endpoint;
  for (int peer = 0; peer < MostRanks && mca_common_monitoring_record_pml != NULL; ++peer) {
    if (endpoints[peer] == endpoint) mca_common_monitoring_record_pml(peer, bytes, 0);
  }
}

void* ucp_tag_send_nbx(void* endpoint, const void* buffer, size_t bytes, uint64_t tag, const void* options) {
  record(endpoint, bytes);
  return ((Send*)dlsym(RTLD_NEXT, "ucp_tag_send_nbx"))(endpoint, buffer, bytes, tag, options);
}

/* MPICH spins while it waits, which is very slow with more ranks than cores. */
unsigned ucp_worker_progress(void* worker) {
  static Progress* real;
  if (real == NULL) real = (Progress*)dlsym(RTLD_NEXT, "ucp_worker_progress");
  const unsigned events = real(worker);
  if (events == 0) sched_yield();
  return events;
}

/* Learns each rank's endpoint by sending to it. */
int MPI_Init(int* count, char*** arguments) { /* NOLINT(readability-inconsistent-declaration-parameter-name) */
  const int result = PMPI_Init(count, arguments);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int step = 1; step < ranks && ranks <= MostRanks; ++step) {
    const int peer = (rank + step) % ranks;
    MPI_Sendrecv(NULL, 0, MPI_BYTE, peer, 0, NULL, 0, MPI_BYTE, (rank - step + ranks) % ranks, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    endpoints[peer] = last_endpoint;
  }
  return result;
}
