/* The log of one rank, from MPI_Init to MPI_Finalize, and the time between its calls. */

#define _GNU_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "recorder.h"

/* In nanoseconds. */
enum {
  /* Less than this between two polls is the loop around them, and so a part of the wait. */
  LongestPollingGap = 1000,
  /* Reading the thread's CPU time is a system call, which would slow a program of many short steps. So a gap or a call
   * that is too short to have lost its core counts by the wall clock, for this long in all. */
  ShortGap = 20000,
  ShortCall = 5000,
  LongestWithoutCpuTime = 200000
};

static FILE* log_file;
static char log_buffer[1 << 20];
static uint16_t functions_named;
static uint32_t communicators_known;
static int number_key = MPI_KEYVAL_INVALID;
static atomic_ulong calls_of_other_threads;
static _Thread_local bool is_main_thread;
static _Thread_local bool is_in_call;

/* Times are in nanoseconds, on the monotonic clock. The log has them since 1970. */
static uint64_t to_calendar;
static struct {
  struct Function* function;
  bool is_logged;
  bool follows_poll;
  uint64_t entered;
  uint64_t left;
  /* What reading the clock adds to a gap. */
  uint64_t clock_cost;
  /* The thread's CPU time, and when it was read. */
  uint64_t cpu_time;
  uint64_t cpu_time_read;
  /* Since the last call that was logged. */
  uint64_t computation;
} current;

static uint64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t wall_time(void) { return read_clock(CLOCK_MONOTONIC); }

static void read_cpu_time(void) {
  current.cpu_time = read_clock(CLOCK_THREAD_CPUTIME_ID);
  current.cpu_time_read = wall_time();
}

static void give_up(const char* cause, const char* detail) {
  fprintf(stderr, "collsim record: %s%s\n", cause, detail);
  _Exit(2);
}

void* resized(void* memory, size_t bytes) {
  memory = realloc(memory, bytes + 1);
  if (memory == NULL) give_up("out of memory", "");
  return memory;
}

void find_real(struct Function* function) {
  char name[64];
  snprintf(name, sizeof name, "P%s", function->name);
  *(void**)&function->real = dlsym(RTLD_NEXT, name);
  if (function->real == NULL) give_up("the MPI library has no ", name);
}

/* After an error the log lacks its end, and `collsim record` says so. */
static void append(const void* entry) {
  if (!ferror_unlocked(log_file)) fwrite_unlocked(entry, sizeof(struct LogEntry), 1, log_file);
}

static uint16_t number_of_function(struct Function* function) {
  if (function->number != 0) return function->number;
  char name[sizeof(struct LogEntry)] = {0};
  snprintf(name, sizeof name, "%s", function->name);
  append(&(struct LogEntry){.kind = LogName, .function = function->number = ++functions_named});
  append(name);
  return function->number;
}

static void log_entering(void) {
  if (current.is_logged) return;
  append(&(struct LogEntry){.kind = LogEnter,
                            .function = number_of_function(current.function),
                            .first = current.entered + to_calendar,
                            .second = current.computation});
  current.computation = 0;
  current.is_logged = true;
}

void log_entry(struct LogEntry entry) {
  log_entering();
  if (entry.function == 0) entry.function = current.function->number;
  append(&entry);
}

void log_unrecorded(struct Function* function) {
  log_entry((struct LogEntry){.kind = LogUnrecorded, .function = number_of_function(function), .first = 1});
}

uint16_t current_function(void) { return number_of_function(current.function); }

bool enter_call(struct Function* function) {
  if (log_file == NULL || is_in_call) return false;
  if (!is_main_thread) {
    ++calls_of_other_threads;
    return false;
  }
  current.entered = wall_time();
  uint64_t gap = current.entered - current.left;
  if (gap > ShortGap) {
    const uint64_t at_start = current.cpu_time + (current.left - current.cpu_time_read);
    read_cpu_time();
    if (current.cpu_time < at_start + gap) gap = current.cpu_time > at_start ? current.cpu_time - at_start : 0;
  }
  if (gap > current.clock_cost + (current.follows_poll ? LongestPollingGap : 0))
    current.computation += gap - current.clock_cost;
  current.function = function;
  current.is_logged = false;
  return is_in_call = true;
}

static void leave(bool is_logged, bool follows_poll) {
  const uint64_t now = wall_time();
  if (is_logged) log_entry((struct LogEntry){.kind = LogLeave, .first = now + to_calendar});
  current.follows_poll = follows_poll;
  is_in_call = false;
  current.left = wall_time();
  if (current.left - current.entered < ShortCall && current.left - current.cpu_time_read < LongestWithoutCpuTime)
    return;
  read_cpu_time();
  current.left = current.cpu_time_read;
}

void leave_call(void) { leave(true, false); }

void leave_poll(bool moves_collectives) {
  leave(current.is_logged || (moves_collectives && current.computation > 0), !current.is_logged);
}

static void log_members(MPI_Comm communicator, uint32_t number) {
  MPI_Group group;
  MPI_Group world;
  int size = 0;
  PMPI_Comm_group(communicator, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_size(group, &size);
  int* const ranks = (int*)resized(NULL, 2 * sizeof(int) * (size_t)size);
  for (int rank = 0; rank < size; ++rank) ranks[rank] = rank;
  PMPI_Group_translate_ranks(group, size, ranks, world, ranks + size);
  append(&(struct LogEntry){.kind = LogCommunicator, .communicator = number, .peer = size});
  for (int rank = 0; rank < size; ++rank) append(&(struct LogEntry){.kind = LogMember, .peer = ranks[size + rank]});
  free(ranks);
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
}

/* The number is an attribute of the communicator, so it goes when that is freed. */
uint32_t number_of(MPI_Comm communicator) {
  void* attribute = NULL;
  int is_known = 0;
  int is_intercommunicator = 0;
  PMPI_Comm_get_attr(communicator, number_key, (void*)&attribute, &is_known);
  if (is_known) return (uint32_t)(uintptr_t)attribute;
  PMPI_Comm_test_inter(communicator, &is_intercommunicator);
  if (is_intercommunicator) return 0;
  log_members(communicator, ++communicators_known);
  PMPI_Comm_set_attr(communicator, number_key, (void*)(uintptr_t)communicators_known);
  return communicators_known;
}

static void require_same_family(void) {
#ifdef OPEN_MPI
  if (dlsym(RTLD_DEFAULT, "MPIR_Err_create_code") != NULL) give_up("this program uses MPICH; add ", "--recorder mpich");
#else
  if (dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") != NULL)
    give_up("this program uses Open MPI; add ", "--recorder openmpi");
#endif
}

/* Otherwise a child would write the buffered entries once more as it ends. */
static void leave_log_to_parent(void) {
  if (log_file != NULL) __fpurge(log_file);
  log_file = NULL;
}

static void open_log(struct Function* function, uint64_t entered) {
  const char* const folder = getenv(COLLSIM_LOG_FOLDER);
  if (folder == NULL || is_main_thread) return;
  int rank = 0;
  int ranks = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%d.log", folder, rank);
  log_file = fopen(path, "wxe");
  if (log_file == NULL) {
    fprintf(stderr, "collsim record: rank %d is not recorded: %s\n", rank,
            errno == EEXIST ? "only the command's first MPI job is" : strerror(errno));
    return;
  }
  setvbuf(log_file, log_buffer, _IOFBF, sizeof log_buffer);
  append(&(struct LogEntry){.kind = LogBegin, .peer = ranks, .tag = LogVersion});
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &number_key, NULL);
  number_of(MPI_COMM_WORLD);
  current.clock_cost = UINT64_MAX;
  for (int trial = 0; trial < 100; ++trial) {
    const uint64_t before = wall_time();
    const uint64_t cost = wall_time() - before;
    if (cost < current.clock_cost) current.clock_cost = cost;
  }
  pthread_atfork(NULL, NULL, leave_log_to_parent);
  to_calendar = read_clock(CLOCK_REALTIME) - wall_time();
  is_main_thread = true;
  current.function = function;
  current.entered = entered;
  leave_call();
}

static void close_log(void) {
  static struct Function threads = {"MPI from other threads", 0, NULL};
  if (calls_of_other_threads > 0)
    log_entry((struct LogEntry){
        .kind = LogUnrecorded, .function = number_of_function(&threads), .first = calls_of_other_threads});
  leave_call();
  append(&(struct LogEntry){.kind = LogEnd});
  FILE* const file = log_file;
  log_file = NULL;
  fclose(file);
}

#define WRAP_START(name, parameters, arguments)                            \
  __attribute__((visibility("default"))) int PMPI_##name parameters {      \
    static struct Function function = {"MPI_" #name, 0, NULL};             \
    const uint64_t entered = wall_time();                                  \
    require_same_family();                                                 \
    find_real(&function);                                                  \
    const int result = ((__typeof__(PMPI_##name)*)function.real)arguments; \
    if (result == MPI_SUCCESS) open_log(&function, entered);               \
    return result;                                                         \
  }                                                                        \
  __attribute__((visibility("default"), alias("PMPI_" #name))) int MPI_##name parameters;

WRAP_START(Init, (int* argc, char*** argv), (argc, argv))
WRAP_START(Init_thread, (int* argc, char*** argv, int required, int* provided), (argc, argv, required, provided))
WRAP_WITH(Finalize, (void), (), close_log(), , )
