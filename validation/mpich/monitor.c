/* Tells ../openmpi/oracle.cpp what MPICH or Intel MPI hands to UCX or to a socket, as Open MPI's monitoring component
 * would. It also yields the core where they spin, which is very slow with more ranks than cores. */

#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <stdint.h>
#include <sys/types.h>

enum { MostRanks = 64 };

typedef void* Send(void* endpoint, const void* buffer, size_t bytes, uint64_t tag, const void* options);
typedef unsigned Progress(void* worker);
typedef ssize_t SendBuffer(int socket, const void* buffer, size_t bytes, int flags);
typedef ssize_t SendMessage(int socket, const void* message, int flags);
typedef int Poll(void* sockets, unsigned long count, int timeout);
typedef int EpollWait(int set, void* events, int count, int timeout);

/* Absent in any other program. */
__attribute__((weak)) void mca_common_monitoring_record_pml(int peer, size_t bytes, int tag);

/* A UCX endpoint or a socket. 0 for a peer that is reached through shared memory. */
static uintptr_t endpoints[MostRanks];
static uintptr_t last_endpoint;

static void record(uintptr_t endpoint, size_t bytes) {
  last_endpoint = endpoint;
  for (int peer = 0; peer < MostRanks && mca_common_monitoring_record_pml != NULL; ++peer) {
    if (endpoints[peer] == endpoint) mca_common_monitoring_record_pml(peer, bytes, 0);
  }
}

static ssize_t record_sent(int socket, ssize_t bytes) {
  if (bytes > 0) record((uintptr_t)socket, (size_t)bytes);
  return bytes;
}

static int yield_if_idle(int events) {
  if (events == 0) sched_yield();
  return events;
}

void* ucp_tag_send_nbx(void* endpoint, const void* buffer, size_t bytes, uint64_t tag, const void* options) {
  record((uintptr_t)endpoint, bytes);
  return ((Send*)dlsym(RTLD_NEXT, "ucp_tag_send_nbx"))(endpoint, buffer, bytes, tag, options);
}

ssize_t send(int socket, const void* buffer, size_t bytes, int flags) {
  return record_sent(socket, ((SendBuffer*)dlsym(RTLD_NEXT, "send"))(socket, buffer, bytes, flags));
}

ssize_t sendmsg(int socket, const void* message, int flags) {
  return record_sent(socket, ((SendMessage*)dlsym(RTLD_NEXT, "sendmsg"))(socket, message, flags));
}

unsigned ucp_worker_progress(void* worker) {
  static Progress* real;
  if (real == NULL) real = (Progress*)dlsym(RTLD_NEXT, "ucp_worker_progress");
  return (unsigned)yield_if_idle((int)real(worker));
}

int poll(void* sockets, unsigned long count, int timeout) {
  static Poll* real;
  if (real == NULL) real = (Poll*)dlsym(RTLD_NEXT, "poll");
  return yield_if_idle(real(sockets, count, timeout));
}

int epoll_wait(int set, void* events, int count, int timeout) {
  static EpollWait* real;
  if (real == NULL) real = (EpollWait*)dlsym(RTLD_NEXT, "epoll_wait");
  return yield_if_idle(real(set, events, count, timeout));
}

/* Learns each rank's endpoint by sending to it. The first round only makes the connections. */
int MPI_Init(int* count, char*** arguments) { /* NOLINT(readability-inconsistent-declaration-parameter-name) */
  const int result = PMPI_Init(count, arguments);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int round = 0; round < 2; ++round) {
    for (int step = 1; step < ranks && ranks <= MostRanks; ++step) {
      const int peer = (rank + step) % ranks;
      last_endpoint = 0;
      MPI_Sendrecv(NULL, 0, MPI_BYTE, peer, 0, NULL, 0, MPI_BYTE, (rank - step + ranks) % ranks, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
      endpoints[peer] = last_endpoint;
    }
  }
  return result;
}
