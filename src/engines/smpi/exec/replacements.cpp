#include "engines/smpi/exec/replacements.hpp"

#include <smpi/smpi_helpers_internal.h>

#include "core/error.hpp"
#include "engines/smpi/exec/collectives.hpp"
#include "engines/smpi/exec/datatypes.hpp"
#include "engines/smpi/exec/recorder.hpp"
#include "engines/smpi/exec/requests.hpp"
#include "engines/smpi/exec/visit.hpp"
#include "engines/smpi/simgrid_platform.hpp"
#include "platform/fabric/network.hpp"

namespace collsim::smpi::exec {
namespace {

[[noreturn]] void fail_in_call(std::string_view name, const std::exception& error) {
  fail(fmt::format("{} on rank {}: {}", name, index(own_rank()), error.what()));
}

/// `Function` inside a Pause.
template <auto Function>
struct Paused;

template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct Paused<Function> {
  static inline std::string_view name;
  static inline Tally* tally = nullptr;

  static Result call(Arguments... arguments) {
    const Pause pause(tally);
    try {
      return Function(arguments...);
    } catch (const InputError& error) {
      fail_in_call(name, error);
    }
  }
};

template <auto Function>
Replacements::value_type untimed(std::string_view name) {
  Paused<Function>::name = name;
  return {name, reinterpret_cast<void*>(&Paused<Function>::call)};
}

template <auto Function>
Replacements::value_type timed(std::string_view name) {
  Paused<Function>::tally = &tally_for(name);
  return untimed<Function>(name);
}

int start(int* count, char*** arguments) {
  const int result = MPI_Init(count, arguments);
  MPI_Comm_dup(MPI_COMM_WORLD, &private_world());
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
  if (private_world() != MPI_COMM_NULL) MPI_Comm_free(&private_world());
  return MPI_Finalize();
}

int abort_all(MPI_Comm /*comm*/, int code) {
  fail(fmt::format("rank {} called MPI_Abort with code {}", index(own_rank()), code));
}

void exit_rank(int status) {
  end_rank(status);
  smpi_exit(0);
}

int free_communicator(MPI_Comm* comm) {
  if (comm != nullptr) forget(*comm);
  return MPI_Comm_free(comm);
}

/// SMPI has one eager limit, and the machine has two. SMPI itself reports a rank that is out of range.
bool needs_rendezvous(int count, MPI_Datatype type, int to, MPI_Comm comm) {
  const std::span<const Rank> members = circle_of(comm).group.members();
  return to >= 0 && to < std::ssize(members) &&
         !program_run().job.machine->cost(Block{nullptr, count, type}.size(), own_rank(), members[to]).eager;
}

/// `Usual` is the MPI function that the program called, and `Rendezvous` its synchronous form.
template <auto Usual, auto Rendezvous, typename... Request>
int send_by_protocol(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                     Request... request) {
  return (needs_rendezvous(count, type, to, comm) ? Rendezvous : Usual)(data, count, type, to, tag, comm, request...);
}

/// `Post` is a nonblocking send or receive.
template <auto Post, typename Buffer = const void*>
int post(Buffer data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
  const int result = Post(data, count, type, peer, tag, comm, request);
  if (result == MPI_SUCCESS && peer == MPI_PROC_NULL) note_peerless(*request);
  return result;
}

constexpr auto post_send = send_by_protocol<MPI_Isend, MPI_Issend, MPI_Request*>;

/// As an algorithm's exchange is played.
int send_and_receive(const void* data, int sent, MPI_Datatype sent_type, int to, int sent_tag, void* into, int count,
                     MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status) {
  if (from == MPI_PROC_NULL) {
    send_by_protocol<MPI_Send, MPI_Ssend>(data, sent, sent_type, to, sent_tag, comm);
    return MPI_Recv(into, count, type, from, tag, comm, status);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(into, count, type, from, tag, comm, &request);
  send_by_protocol<MPI_Send, MPI_Ssend>(data, sent, sent_type, to, sent_tag, comm);
  return MPI_Wait(&request, status);
}

template <auto Post, typename Buffer = const void*>
int persist(Buffer data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
  const auto begin = [=](MPI_Datatype own, MPI_Request* into) {
    return post<Post, Buffer>(data, count, own, peer, tag, comm, into);
  };
  return make_persistent(type, comm, begin, request);
}

template <auto Function, typename... Rest>
int on_request(MPI_Request* request, Rest... rest) {
  const StandIns swapped(1, request);
  return Function(request, rest...);
}

template <auto Function, typename... Rest>
int on_requests(int count, MPI_Request* requests, Rest... rest) {
  const StandIns swapped(count, requests);
  return Function(count, requests, rest...);
}

int status_of(MPI_Request request, int* is_done, MPI_Status* status) {
  const StandIns swapped(1, &request);
  return MPI_Request_get_status(request, is_done, status);
}

// In SimGrid each rank is a host, so SMPI does not know the nodes.
int split_by_node(MPI_Comm comm, int kind, int key, MPI_Info /*info*/, MPI_Comm* result) {
  const int node = program_run().job.machine->placement().group_of(own_rank());
  return MPI_Comm_split(comm, kind == MPI_COMM_TYPE_SHARED ? node : MPI_UNDEFINED, key, result);
}

int name_own_node(char* name, int* length) {
  const Machine& machine = *program_run().job.machine;
  const std::string& own = machine.network().fabric.node(machine.placement().node_of(own_rank())).name;
  *length = static_cast<int>(own.copy(name, MPI_MAX_PROCESSOR_NAME - 1));
  name[*length] = '\0';
  return MPI_SUCCESS;
}

int open_file() { throw InputError("MPI-IO is not simulated"); }

template <auto Clock, typename... Arguments>
std::invoke_result_t<decltype(Clock), Arguments...> read_clock(Arguments... arguments) {
  note_clock_reading();
  return Clock(arguments...);
}

}  // namespace

#define TIMED(function) timed<function>(#function)
#define UNTIMED(function) untimed<function>(#function)

const Replacements& all_replacements() {
  // clang-format off
  static const Replacements all{
      untimed<start>("MPI_Init"), untimed<start_with_threads>("MPI_Init_thread"), untimed<finalize>("MPI_Finalize"),
      untimed<abort_all>("MPI_Abort"), untimed<exit_rank>("smpi_exit"), untimed<free_communicator>("MPI_Comm_free"),
      untimed<read_clock<MPI_Wtime>>("MPI_Wtime"),
      untimed<read_clock<smpi_gettimeofday, timeval*, struct timezone*>>("smpi_gettimeofday"),
      untimed<read_clock<smpi_clock_gettime, clockid_t, timespec*>>("smpi_clock_gettime"),
      UNTIMED(smpi_sleep), UNTIMED(smpi_usleep), UNTIMED(smpi_nanosleep), UNTIMED(smpi_execute),
      UNTIMED(smpi_execute_flops), UNTIMED(smpi_execute_benched), UNTIMED(smpi_execute_flops_benched),

      timed<send_by_protocol<MPI_Send, MPI_Ssend>>("MPI_Send"),
      timed<send_by_protocol<MPI_Rsend, MPI_Ssend>>("MPI_Rsend"),
      timed<post<post_send>>("MPI_Isend"), timed<post<post_send>>("MPI_Irsend"), timed<post<MPI_Issend>>("MPI_Issend"),
      timed<post<MPI_Ibsend>>("MPI_Ibsend"), timed<post<MPI_Irecv, void*>>("MPI_Irecv"),
      timed<send_and_receive>("MPI_Sendrecv"),

      untimed<persist<post_send>>("MPI_Send_init"), untimed<persist<post_send>>("MPI_Rsend_init"),
      untimed<persist<MPI_Issend>>("MPI_Ssend_init"), untimed<persist<MPI_Ibsend>>("MPI_Bsend_init"),
      untimed<persist<MPI_Irecv, void*>>("MPI_Recv_init"), timed<start_request>("MPI_Start"),
      timed<start_requests>("MPI_Startall"), untimed<free_request>("MPI_Request_free"),
      untimed<on_request<MPI_Cancel>>("MPI_Cancel"), timed<status_of>("MPI_Request_get_status"),
      timed<on_request<MPI_Wait, MPI_Status*>>("MPI_Wait"), timed<on_request<MPI_Test, int*, MPI_Status*>>("MPI_Test"),
      timed<on_requests<MPI_Waitall, MPI_Status*>>("MPI_Waitall"),
      timed<on_requests<MPI_Testall, int*, MPI_Status*>>("MPI_Testall"),
      timed<on_requests<wait_any, int*, MPI_Status*>>("MPI_Waitany"),
      timed<on_requests<test_any, int*, int*, MPI_Status*>>("MPI_Testany"),
      timed<on_requests<MPI_Waitsome, int*, int*, MPI_Status*>>("MPI_Waitsome"),
      timed<on_requests<MPI_Testsome, int*, int*, MPI_Status*>>("MPI_Testsome"),

      untimed<type_contiguous>("MPI_Type_contiguous"), untimed<type_vector>("MPI_Type_vector"),
      untimed<type_hvector>("MPI_Type_create_hvector"), untimed<type_hvector>("MPI_Type_hvector"),
      untimed<type_indexed>("MPI_Type_indexed"), untimed<type_indexed>("MPI_Type_create_indexed"),
      untimed<type_hindexed>("MPI_Type_create_hindexed"), untimed<type_hindexed>("MPI_Type_hindexed"),
      untimed<type_indexed_block>("MPI_Type_create_indexed_block"),
      untimed<type_hindexed_block>("MPI_Type_create_hindexed_block"), untimed<type_struct>("MPI_Type_create_struct"),
      untimed<type_struct>("MPI_Type_struct"), untimed<type_subarray>("MPI_Type_create_subarray"),
      untimed<type_resized>("MPI_Type_create_resized"), untimed<type_dup>("MPI_Type_dup"),
      untimed<type_true_extent>("MPI_Type_get_true_extent"),

      timed<split_by_node>("MPI_Comm_split_type"), untimed<name_own_node>("MPI_Get_processor_name"),
      untimed<open_file>("MPI_File_open"),

      timed<barrier>("MPI_Barrier"), timed<bcast>("MPI_Bcast"), timed<reduce>("MPI_Reduce"),
      timed<allreduce>("MPI_Allreduce"), timed<gather>("MPI_Gather"), timed<gatherv>("MPI_Gatherv"),
      timed<scatter>("MPI_Scatter"), timed<scatterv>("MPI_Scatterv"), timed<allgather>("MPI_Allgather"),
      timed<allgatherv>("MPI_Allgatherv"), timed<alltoall>("MPI_Alltoall"), timed<alltoallv>("MPI_Alltoallv"),
      timed<reduce_scatter>("MPI_Reduce_scatter"), timed<reduce_scatter_block>("MPI_Reduce_scatter_block"),
      timed<scan>("MPI_Scan"), timed<exscan>("MPI_Exscan"),

      TIMED(MPI_Recv), TIMED(MPI_Ssend), TIMED(MPI_Bsend), TIMED(MPI_Sendrecv_replace), TIMED(MPI_Probe),
      TIMED(MPI_Iprobe), TIMED(MPI_Alltoallw), TIMED(MPI_Ibarrier), TIMED(MPI_Ibcast),
      TIMED(MPI_Ireduce), TIMED(MPI_Iallreduce), TIMED(MPI_Igather), TIMED(MPI_Igatherv), TIMED(MPI_Iscatter),
      TIMED(MPI_Iscatterv), TIMED(MPI_Iallgather), TIMED(MPI_Iallgatherv), TIMED(MPI_Ialltoall), TIMED(MPI_Ialltoallv),
      TIMED(MPI_Ialltoallw), TIMED(MPI_Ireduce_scatter), TIMED(MPI_Ireduce_scatter_block), TIMED(MPI_Iscan),
      TIMED(MPI_Iexscan), TIMED(MPI_Comm_dup), TIMED(MPI_Comm_dup_with_info), TIMED(MPI_Comm_create),
      TIMED(MPI_Comm_create_group), TIMED(MPI_Comm_split),  TIMED(MPI_Cart_create),
      TIMED(MPI_Cart_sub), TIMED(MPI_Win_create), TIMED(MPI_Win_create_dynamic), TIMED(MPI_Win_allocate),
      TIMED(MPI_Win_allocate_shared), TIMED(MPI_Win_free), TIMED(MPI_Win_fence), TIMED(MPI_Win_post),
      TIMED(MPI_Win_start), TIMED(MPI_Win_complete), TIMED(MPI_Win_wait), TIMED(MPI_Win_lock), TIMED(MPI_Win_lock_all),
      TIMED(MPI_Win_unlock), TIMED(MPI_Win_unlock_all), TIMED(MPI_Win_flush), TIMED(MPI_Win_flush_all),
      TIMED(MPI_Win_flush_local), TIMED(MPI_Win_flush_local_all), TIMED(MPI_Put), TIMED(MPI_Get), TIMED(MPI_Accumulate),
      TIMED(MPI_Get_accumulate), TIMED(MPI_Rput), TIMED(MPI_Rget), TIMED(MPI_Raccumulate), TIMED(MPI_Rget_accumulate),
      TIMED(MPI_Fetch_and_op), TIMED(MPI_Compare_and_swap)};
  // clang-format on
  return all;
}

}  // namespace collsim::smpi::exec
