/* A library that is preloaded into an MPI program, and logs its calls.
 *
 * It defines each function under both its names, MPI_X and PMPI_X, and finds the library's own with dlsym. Fortran's
 * bindings call one or the other, so they need no wrappers of their own. */

#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#include "log.h"

#pragma GCC visibility push(hidden)

struct Function {
  const char* name;
  /* 0 until it is in the log. */
  uint16_t number;
  void (*real)(void);
};

/* calls.c */

void find_real(struct Function* function);
/* False for a call that is not to be logged: one that the library makes itself, or one from another thread. */
bool enter_call(struct Function* function);
void leave_call(void);
/* A poll that has logged nothing leaves no trace, unless it is what moves a non-blocking collective on. */
void leave_poll(bool moves_collectives);
/* Within a call. It fills in the call's function, unless the entry has one. */
void log_entry(struct LogEntry entry);
void log_unrecorded(struct Function* function);
uint16_t current_function(void);
uint32_t number_of(MPI_Comm communicator);
void* resized(void* memory, size_t bytes);

/* requests.c */

/* Logs `start` with a new number, now or, for a persistent request, at each MPI_Start. `end` is logged once a call
 * completes the request. */
void add_request(MPI_Request handle, struct LogEntry start, struct LogEntry end, bool is_persistent);
/* Ends a call that polls. */
void leave_test(void);

/* messages.c */

uint64_t bytes_of(int count, MPI_Datatype type);
/* The entry with the source, tag and size of the status. */
struct LogEntry as_received(struct LogEntry entry, const MPI_Status* status);

#pragma GCC visibility pop

/* `before` may change the arguments. `after` runs if the call has succeeded. */
#define WRAP_WITH(name, parameters, arguments, before, after, leave)               \
  __attribute__((visibility("default"))) int PMPI_##name parameters {              \
    static struct Function function = {"MPI_" #name, 0, NULL};                     \
    if (function.real == NULL) find_real(&function);                               \
    __typeof__(PMPI_##name)* const real = (__typeof__(PMPI_##name)*)function.real; \
    if (!enter_call(&function)) return real arguments;                             \
    before;                                                                        \
    const int result = real arguments;                                             \
    if (result == MPI_SUCCESS) {                                                   \
      after;                                                                       \
    }                                                                              \
    leave;                                                                         \
    return result;                                                                 \
  }                                                                                \
  __attribute__((visibility("default"), alias("PMPI_" #name))) int MPI_##name parameters;

#define WRAP(name, parameters, arguments, after) WRAP_WITH(name, parameters, arguments, , after, leave_call())
