/* The requests in flight, and the calls that start and complete them. */

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "recorder.h"

struct Request {
  TAILQ_ENTRY(Request) others;
  MPI_Request handle;
  struct LogEntry start;
  struct LogEntry end;
  bool is_persistent;
  bool is_active;
};

enum { BucketBits = 12 };

/* Sends that end at once may share one handle, so a handle can be in its bucket several times, oldest first. */
static TAILQ_HEAD(Bucket, Request) buckets[1 << BucketBits];
static uint64_t requests_started;
static int collectives_in_flight;

static struct Bucket* bucket_of(MPI_Request handle) {
  struct Bucket* const bucket = &buckets[(uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BucketBits)];
  if (TAILQ_EMPTY(bucket)) TAILQ_INIT(bucket);
  return bucket;
}

static struct Request* find(MPI_Request handle) {
  struct Request* request = TAILQ_FIRST(bucket_of(handle));
  while (request != NULL && request->handle != handle) request = TAILQ_NEXT(request, others);
  return request;
}

static void forget(struct Request* request) {
  TAILQ_REMOVE(bucket_of(request->handle), request, others);
  free(request);
}

static void activate(struct Request* request) {
  request->is_active = true;
  request->start.request = request->end.request = ++requests_started;
  collectives_in_flight += request->start.kind == LogStartCollective;
  log_entry(request->start);
}

void add_request(MPI_Request handle, struct LogEntry start, struct LogEntry end, bool is_persistent) {
  struct Request* const request = (struct Request*)resized(NULL, sizeof(struct Request));
  *request = (struct Request){.handle = handle, .start = start, .end = end, .is_persistent = is_persistent};
  request->end.function = current_function();
  struct Bucket* const bucket = bucket_of(handle);
  TAILQ_INSERT_TAIL(bucket, request, others);
  if (!is_persistent) activate(request);
}

static void start_all(int count, const MPI_Request* handles) {
  for (int nth = 0; nth < count; ++nth) {
    struct Request* const request = find(handles[nth]);
    if (request != NULL) activate(request);
  }
}

static void complete(MPI_Request handle, const MPI_Status* status) {
  struct Request* const request = find(handle);
  if (request == NULL || !request->is_active) return;
  int is_cancelled = 0;
  struct LogEntry end = request->end;
  if (end.kind == LogCollectiveEnded) {
    --collectives_in_flight;
  } else {
    PMPI_Test_cancelled(status, &is_cancelled);
  }
  if (is_cancelled) end.kind = LogCancelled;
  log_entry(end.kind == LogReceiveEnded ? as_received(end, status) : end);
  request->is_active = false;
  if (!request->is_persistent) forget(request);
}

/* Nothing will say what a receive that is still active gets. */
static void release(MPI_Request handle) {
  static struct Function freed_receive = {"MPI_Request_free of a receive", 0, NULL};
  struct Request* const request = find(handle);
  if (request == NULL) return;
  if (request->is_active) request->end.kind == LogSendEnded ? log_entry(request->end) : log_unrecorded(&freed_receive);
  forget(request);
}

/* A call that completes requests nulls their handles, and its caller may want no statuses. */
static MPI_Request* given;
static MPI_Status* own_statuses;

static MPI_Status* prepare(int count, const MPI_Request* handles, MPI_Status* statuses) {
  static int room;
  if (count >= room) {
    room = 2 * count + 1;
    given = (MPI_Request*)resized((void*)given, sizeof(MPI_Request) * (size_t)room);
    own_statuses = (MPI_Status*)resized(own_statuses, sizeof(MPI_Status) * (size_t)room);
  }
  for (int nth = 0; nth < count; ++nth) given[nth] = handles[nth];
  return statuses == MPI_STATUSES_IGNORE ? own_statuses : statuses;
}

/* Without `indices`, they are the first `count`. */
static void complete_some(int count, const int* indices, const MPI_Status* statuses) {
  for (int nth = 0; nth < count; ++nth) {
    const int index = indices != NULL ? indices[nth] : nth;
    if (index != MPI_UNDEFINED) complete(given[index], &statuses[nth]);
  }
}

void leave_test(void) { leave_poll(collectives_in_flight > 0); }

/* Each has a form that waits and one that tests. */
#define WRAP_COMPLETION(name, parameters, arguments, count, ended, indices, leave)      \
  WRAP_WITH(name, parameters, arguments, statuses = prepare(count, requests, statuses), \
            complete_some(ended, indices, statuses), leave)

WRAP_COMPLETION(Wait, (MPI_Request * requests, MPI_Status* statuses), (requests, statuses), 1, 1, NULL, leave_call())
WRAP_COMPLETION(Test, (MPI_Request * requests, int* done, MPI_Status* statuses), (requests, done, statuses), 1,
                *done != 0, NULL, leave_test())
WRAP_COMPLETION(Waitall, (int count, MPI_Request* requests, MPI_Status* statuses), (count, requests, statuses), count,
                count, NULL, leave_call())
WRAP_COMPLETION(Testall, (int count, MPI_Request* requests, int* done, MPI_Status* statuses),
                (count, requests, done, statuses), count, *done ? count : 0, NULL, leave_test())
WRAP_COMPLETION(Waitany, (int count, MPI_Request* requests, int* index, MPI_Status* statuses),
                (count, requests, index, statuses), count, 1, index, leave_call())
WRAP_COMPLETION(Testany, (int count, MPI_Request* requests, int* index, int* done, MPI_Status* statuses),
                (count, requests, index, done, statuses), count, *done != 0, index, leave_test())
WRAP_COMPLETION(Waitsome, (int count, MPI_Request* requests, int* ended, int* indices, MPI_Status* statuses),
                (count, requests, ended, indices, statuses), count, *ended, indices, leave_call())
WRAP_COMPLETION(Testsome, (int count, MPI_Request* requests, int* ended, int* indices, MPI_Status* statuses),
                (count, requests, ended, indices, statuses), count, *ended, indices, leave_test())

WRAP(Start, (MPI_Request * request), (request), start_all(1, request))
WRAP(Startall, (int count, MPI_Request* requests), (count, requests), start_all(count, requests))
WRAP_WITH(Request_free, (MPI_Request * request), (request), release(*request), , leave_call())
