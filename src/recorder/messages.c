/* Point-to-point calls. */

#include "recorder.h"

uint64_t bytes_of(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return (uint64_t)count * (uint64_t)size;
}

struct LogEntry as_received(struct LogEntry entry, const MPI_Status* status) {
  MPI_Count bytes = 0;
  PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
  entry.peer = status->MPI_SOURCE;
  entry.tag = status->MPI_TAG;
  entry.first = (uint64_t)bytes;
  return entry;
}

static struct LogEntry sent(uint16_t kind, uint64_t bytes, int to, int tag, MPI_Comm comm) {
  return (struct LogEntry){.kind = kind, .communicator = number_of(comm), .peer = to, .tag = tag, .first = bytes};
}

static void log_send(uint64_t bytes, int to, int tag, MPI_Comm comm) {
  if (to != MPI_PROC_NULL) log_entry(sent(LogSend, bytes, to, tag, comm));
}

static void log_receive(uint32_t communicator, const MPI_Status* status) {
  if (status->MPI_SOURCE != MPI_PROC_NULL)
    log_entry(as_received((struct LogEntry){.kind = LogReceive, .communicator = communicator}, status));
}

static void post_send(MPI_Request handle, uint64_t bytes, int to, int tag, MPI_Comm comm, bool is_persistent) {
  if (to != MPI_PROC_NULL)
    add_request(handle, sent(LogPostSend, bytes, to, tag, comm), sent(LogSendEnded, bytes, to, tag, comm),
                is_persistent);
}

static void post_receive(MPI_Request handle, uint32_t communicator, bool is_persistent) {
  add_request(handle, (struct LogEntry){.kind = LogPostReceive, .communicator = communicator},
              (struct LogEntry){.kind = LogReceiveEnded, .communicator = communicator}, is_persistent);
}

#define WRAP_POSTED_SEND(name, is_persistent)                                                                        \
  WRAP(name, (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request), \
       (data, count, type, to, tag, comm, request),                                                                  \
       post_send(*request, bytes_of(count, type), to, tag, comm, is_persistent))

#define WRAP_SEND(name, posted_name)                                                           \
  WRAP(name, (const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm), \
       (data, count, type, to, tag, comm), log_send(bytes_of(count, type), to, tag, comm))     \
  WRAP_POSTED_SEND(posted_name, false)                                                         \
  WRAP_POSTED_SEND(name##_init, true)

WRAP_SEND(Send, Isend)
WRAP_SEND(Ssend, Issend)
WRAP_SEND(Bsend, Ibsend)
WRAP_SEND(Rsend, Irsend)

#define WRAP_POSTED_RECEIVE(name, is_persistent)                                                                 \
  WRAP(name, (void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request* request), \
       (data, count, type, from, tag, comm, request),                                                            \
       if (from != MPI_PROC_NULL) post_receive(*request, number_of(comm), is_persistent))

WRAP_POSTED_RECEIVE(Irecv, false)
WRAP_POSTED_RECEIVE(Recv_init, true)

/* The status says what a wildcard has matched. */
static MPI_Status* kept(MPI_Status* status) {
  static MPI_Status own;
  return status == MPI_STATUS_IGNORE ? &own : status;
}

#define WRAP_RECEIVE(name, parameters, arguments, after) \
  WRAP_WITH(name, parameters, arguments, status = kept(status), after, leave_call())

WRAP_RECEIVE(Recv, (void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status),
             (data, count, type, from, tag, comm, status), log_receive(number_of(comm), status))
WRAP_RECEIVE(Sendrecv,
             (const void* data, int count, MPI_Datatype type, int to, int tag, void* into, int room,
              MPI_Datatype into_type, int from, int from_tag, MPI_Comm comm, MPI_Status* status),
             (data, count, type, to, tag, into, room, into_type, from, from_tag, comm, status),
             (log_send(bytes_of(count, type), to, tag, comm), log_receive(number_of(comm), status)))
WRAP_RECEIVE(Sendrecv_replace,
             (void* data, int count, MPI_Datatype type, int to, int tag, int from, int from_tag, MPI_Comm comm,
              MPI_Status* status),
             (data, count, type, to, tag, from, from_tag, comm, status),
             (log_send(bytes_of(count, type), to, tag, comm), log_receive(number_of(comm), status)))

/* A probe only waits, as the receive after it will do in a replay. */
WRAP(Probe, (int from, int tag, MPI_Comm comm, MPI_Status* status), (from, tag, comm, status), )
WRAP_WITH(Iprobe, (int from, int tag, MPI_Comm comm, int* found, MPI_Status* status), (from, tag, comm, found, status),
          , , leave_test())

/* The messages that were matched last, for the communicator that their receives do not name. */
enum { MatchesKept = 1024 };
static struct {
  MPI_Message message;
  uint32_t communicator;
} matches[MatchesKept];
static unsigned matches_made;

static void note_match(MPI_Message message, MPI_Comm comm) {
  matches[++matches_made % MatchesKept].message = message;
  matches[matches_made % MatchesKept].communicator = number_of(comm);
}

static uint32_t communicator_of(MPI_Message message) {
  for (unsigned age = 0; age < MatchesKept; ++age) {
    if (matches[(matches_made - age) % MatchesKept].message == message)
      return matches[(matches_made - age) % MatchesKept].communicator;
  }
  return 0;
}

WRAP(Mprobe, (int from, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status),
     (from, tag, comm, message, status), note_match(*message, comm))
WRAP_WITH(Improbe, (int from, int tag, MPI_Comm comm, int* found, MPI_Message* message, MPI_Status* status),
          (from, tag, comm, found, message, status), , if (*found) note_match(*message, comm), leave_test())
WRAP_WITH(Mrecv, (void* data, int count, MPI_Datatype type, MPI_Message* message, MPI_Status* status),
          (data, count, type, message, status), MPI_Message matched = *message;
          status = kept(status), log_receive(communicator_of(matched), status), leave_call())
WRAP_WITH(Imrecv, (void* data, int count, MPI_Datatype type, MPI_Message* message, MPI_Request* request),
          (data, count, type, message, request), MPI_Message matched = *message,
          if (matched != MPI_MESSAGE_NO_PROC) post_receive(*request, communicator_of(matched), false), leave_call())
