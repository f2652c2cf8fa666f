#include "engines/smpi/exec/replacements.hpp"

#include <smpi/smpi_helpers_internal.h>

#include <cmath>
#include <ratio>
#include <tuple>

#include "engines/smpi/exec/communicators.hpp"
#include "engines/smpi/exec/data/type_contents.hpp"
#include "engines/smpi/exec/held.hpp"
#include "engines/smpi/exec/paused.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/simgrid_platform.hpp"
#include "platform/fabric/network.hpp"

namespace collsim::smpi::exec {
namespace {

int start(int* count, char*** arguments) {
  const int result = MPI_Init(count, arguments);
  meet();
  start_timing();
  return result;
}

int start_with_threads(int* count, char*** arguments, int /*wanted*/, int* provided) {
  const int result = start(count, arguments);
  return provided != nullptr ? MPI_Query_thread(provided) : result;
}

int finalize() {
  end_timing();
  return MPI_Finalize();
}

int abort_all(MPI_Comm /*comm*/, int code) {
  fail(fmt::format("rank {} called MPI_Abort with code {}", index(own_rank()), code));
}

void exit_rank(int status) {
  end_rank(status);
  smpi_exit(0);
}

template <auto Free>
int free_communicator(MPI_Comm* comm) {
  if (comm != nullptr) forget_communicator(*comm);
  return Free(comm);
}

/// `Make` takes the parent first, and the address of the new communicator last.
template <auto Make>
struct Making;

template <typename... Rest, int (*Make)(MPI_Comm, Rest...)>
struct Making<Make> {
  static int call(MPI_Comm parent, Rest... rest) {
    const int result = Make(parent, rest...);
    if (result == MPI_SUCCESS) note_communicator(parent, *std::get<MPI_Comm*>(std::tuple(rest...)));
    return result;
  }
};

int free_op(MPI_Op* op) { return HeldOp::free(op, MPI_OP_NULL); }

// In SimGrid each rank is a host, so SMPI does not know the nodes.
int split_by_node(MPI_Comm comm, int kind, int key, MPI_Info /*info*/, MPI_Comm* result) {
  const int node = program_run().site.machine->placement().group_of(own_rank());
  return MPI_Comm_split(comm, kind == MPI_COMM_TYPE_SHARED ? node : MPI_UNDEFINED, key, result);
}

int name_own_node(char* name, int* length) {
  const Machine& machine = *program_run().site.machine;
  const std::string& own = machine.network().fabric.node(machine.placement().node_of(own_rank())).name;
  *length = static_cast<int>(own.copy(name, MPI_MAX_PROCESSOR_NAME - 1));
  name[*length] = '\0';
  return MPI_SUCCESS;
}

int open_file() { refuse("MPI_File_open is not supported: MPI-IO is not simulated"); }

double read_wtime() {
  note_clock_reading();
  return MPI_Wtime() + clock_correction().value();
}

/// Of a time in seconds and parts of one.
void add_correction(time_t& seconds, long& parts, long parts_per_second) {
  const long sum = parts + std::lround(clock_correction().value() * static_cast<double>(parts_per_second));
  parts = (sum % parts_per_second + parts_per_second) % parts_per_second;
  seconds += (sum - parts) / parts_per_second;
}

int read_time_of_day(timeval* time, struct timezone* zone) {
  note_clock_reading();
  const int result = smpi_gettimeofday(time, zone);
  if (time != nullptr) add_correction(time->tv_sec, time->tv_usec, std::micro::den);
  return result;
}

int read_clock(clockid_t clock, timespec* time) {
  note_clock_reading();
  const int result = smpi_clock_gettime(clock, time);
  if (time != nullptr) add_correction(time->tv_sec, time->tv_nsec, std::nano::den);
  return result;
}

#define TIMED(function) timed<function, #function>()
#define UNTIMED(function) untimed<function, #function>()
#define MAKING(function) timed<Making<function>::call, #function>()

}  // namespace

Replacements all_replacements() {
  // clang-format off
  Replacements all{
      untimed<start, "MPI_Init">(), untimed<start_with_threads, "MPI_Init_thread">(),
      untimed<finalize, "MPI_Finalize">(), untimed<abort_all, "MPI_Abort">(), untimed<exit_rank, "smpi_exit">(),
      untimed<read_wtime, "MPI_Wtime">(),
      untimed<read_time_of_day, "smpi_gettimeofday">(),
      untimed<read_clock, "smpi_clock_gettime">(), UNTIMED(smpi_sleep),
      UNTIMED(smpi_usleep), UNTIMED(smpi_nanosleep), UNTIMED(smpi_execute), UNTIMED(smpi_execute_flops),
      UNTIMED(smpi_execute_benched), UNTIMED(smpi_execute_flops_benched),

      timed<Making<split_by_node>::call, "MPI_Comm_split_type">(), untimed<name_own_node, "MPI_Get_processor_name">(),
      untimed<open_file, "MPI_File_open">(), untimed<free_op, "MPI_Op_free">(),

      MAKING(MPI_Comm_dup), MAKING(MPI_Comm_dup_with_info), MAKING(MPI_Comm_create), MAKING(MPI_Comm_create_group),
      MAKING(MPI_Comm_split), MAKING(MPI_Cart_create), MAKING(MPI_Cart_sub),
      untimed<free_communicator<MPI_Comm_free>, "MPI_Comm_free">(),
      untimed<free_communicator<MPI_Comm_disconnect>, "MPI_Comm_disconnect">(),

      TIMED(MPI_Win_create), TIMED(MPI_Win_create_dynamic), TIMED(MPI_Win_allocate), TIMED(MPI_Win_allocate_shared),
      TIMED(MPI_Win_free), TIMED(MPI_Win_fence), TIMED(MPI_Win_post), TIMED(MPI_Win_start), TIMED(MPI_Win_complete),
      TIMED(MPI_Win_wait), TIMED(MPI_Win_lock), TIMED(MPI_Win_lock_all), TIMED(MPI_Win_unlock),
      TIMED(MPI_Win_unlock_all), TIMED(MPI_Win_flush), TIMED(MPI_Win_flush_all), TIMED(MPI_Win_flush_local),
      TIMED(MPI_Win_flush_local_all), TIMED(MPI_Put), TIMED(MPI_Get), TIMED(MPI_Accumulate), TIMED(MPI_Get_accumulate),
      TIMED(MPI_Rput), TIMED(MPI_Rget), TIMED(MPI_Raccumulate), TIMED(MPI_Rget_accumulate), TIMED(MPI_Fetch_and_op),
      TIMED(MPI_Compare_and_swap)};
  // clang-format on
  all.merge(datatype_replacements());
  all.merge(point_to_point_replacements());
  all.merge(collective_replacements());
  return all;
}

}  // namespace collsim::smpi::exec
