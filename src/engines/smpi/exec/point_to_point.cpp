#include <algorithm>
#include <type_traits>

#include "engines/smpi/exec/data/datatypes.hpp"
#include "engines/smpi/exec/errors.hpp"
#include "engines/smpi/exec/paused.hpp"
#include "engines/smpi/exec/replacements.hpp"
#include "engines/smpi/exec/requests.hpp"

namespace collsim::smpi::exec {
namespace {

/// Takes the result of making a persistent request that only has SMPI check the arguments.
void require_made(int code, MPI_Request* request, MPI_Comm comm) {
  if (code != MPI_SUCCESS) throw CallError{comm, code};
  PMPI_Request_free(request);
}

/// Has SMPI check a call's arguments, by making a persistent request with `Init` that is never started.
template <auto Init>
void check_call(const Block& data, int peer, int tag, MPI_Comm comm) {
  require_initialized();
  MPI_Request request = MPI_REQUEST_NULL;
  // For a derived type SMPI would copy the data.
  const int count = is_derived(data.type) ? std::min(data.count, 0) : data.count;
  require_made(Init(const_cast<void*>(data.address), count, data.type, peer, tag, comm, &request), &request, comm);
  if (data.address == nullptr && data.size() > no_bytes) throw CallError{comm, MPI_ERR_BUFFER};
}

/// One side of a call, with its arguments checked.
class Posting {
 public:
  /// A receive has no mode.
  Posting(std::optional<SendMode> mode, const Block& data, int peer, int tag, MPI_Comm comm)
      : mode_(mode), data_(data), peer_(peer), tag_(tag), comm_(comm) {
    (mode ? check_call<PMPI_Send_init> : check_call<PMPI_Recv_init>)(data, peer, tag, comm);
    if (mode && tag < 0 && peer != MPI_PROC_NULL) throw CallError{comm, MPI_ERR_TAG};
    own_ = membership_in(comm);
  }

  [[nodiscard]] std::shared_ptr<Message> post(std::shared_ptr<const Packed> copy = nullptr) const {
    if (!mode_) return post_receive(own_, {peer_, tag_}, data_);
    if (mode_ == SendMode::Buffered && peer_ != MPI_PROC_NULL) require_attached_buffer();
    return post_send(own_, peer_, {.tag = tag_}, data_, *mode_, std::move(copy));
  }

  [[nodiscard]] Request request() const { return {comm_, {post()}}; }
  [[nodiscard]] Request persistent_request() const {
    return {.comm = comm_, .start = [*this, type = HeldType::hold(data_.type)] { return Messages{post()}; }};
  }

 private:
  void require_attached_buffer() const {
    if (data_.size() > Bytes(std::numeric_limits<int>::max())) throw CallError{comm_, MPI_ERR_BUFFER};
    MPI_Request request = MPI_REQUEST_NULL;
    const int size = static_cast<int>(data_.size().value());
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    require_made(PMPI_Bsend_init(MPI_BOTTOM, size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request), &request, comm_);
  }

  std::optional<SendMode> mode_;
  Block data_;
  int peer_;
  int tag_;
  MPI_Comm comm_;
  Membership own_;
};

int hand_out(Request request, MPI_Request* handle) {
  if (handle == nullptr) throw CallError{request.comm, MPI_ERR_REQUEST};
  *handle = add_request(std::move(request));
  return MPI_SUCCESS;
}

template <SendMode Mode>
int blocking_send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  return wait_for(Posting(Mode, {.address = data, .count = count, .type = type}, to, tag, comm).request(),
                  MPI_STATUS_IGNORE);
}

template <SendMode Mode>
int immediate_send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                   MPI_Request* request) {
  return hand_out(Posting(Mode, {.address = data, .count = count, .type = type}, to, tag, comm).request(), request);
}

template <SendMode Mode>
int persistent_send(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                    MPI_Request* request) {
  return hand_out(Posting(Mode, {.address = data, .count = count, .type = type}, to, tag, comm).persistent_request(),
                  request);
}

int blocking_receive(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status) {
  return wait_for(Posting({}, {.address = data, .count = count, .type = type}, from, tag, comm).request(), status);
}

int immediate_receive(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                      MPI_Request* request) {
  return hand_out(Posting({}, {.address = data, .count = count, .type = type}, from, tag, comm).request(), request);
}

int persistent_receive(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                       MPI_Request* request) {
  return hand_out(Posting({}, {.address = data, .count = count, .type = type}, from, tag, comm).persistent_request(),
                  request);
}

/// The send ends first, as in an algorithm's exchange.
int end_exchange(const Request& both, MPI_Status* status) {
  wait_for({both.comm, {both.messages.back()}}, MPI_STATUS_IGNORE);
  return wait_for(both, status);
}

int end_exchange(const Request& both, MPI_Request* request) { return hand_out(both, request); }

/// `Result` is a status in the blocking form, and a request in the other.
template <typename Result>
int send_and_receive(const void* data, int sent, MPI_Datatype sent_type, int to, int sent_tag, void* into, int count,
                     MPI_Datatype type, int from, int tag, MPI_Comm comm, Result* result) {
  const Block given{.address = data, .count = sent, .type = sent_type};
  const Posting send(std::is_same_v<Result, MPI_Status> ? SendMode::Blocking : SendMode::Standard, given, to, sent_tag,
                     comm);
  const Posting receive({}, {.address = into, .count = count, .type = type}, from, tag, comm);
  const bool is_overwritten = data == into && given.has_payload();
  const std::shared_ptr<const Packed> copy = is_overwritten ? std::make_shared<const Packed>(given.pack()) : nullptr;
  return end_exchange({comm, {receive.post(), send.post(copy)}}, result);
}

template <typename Result>
int send_and_replace(void* data, int count, MPI_Datatype type, int to, int sent_tag, int from, int tag, MPI_Comm comm,
                     Result* result) {
  return send_and_receive(data, count, type, to, sent_tag, data, count, type, from, tag, comm, result);
}

/// What an MPI_Message points to.
struct Claimed {
  std::shared_ptr<Message> send;
  MPI_Comm comm = MPI_COMM_NULL;
};

/// Waits if there is no `is_found`, and claims the send if there is a `message`.
int look_for_send(int from, int tag, MPI_Comm comm, int* is_found, MPI_Message* message, MPI_Status* status) {
  check_call<PMPI_Recv_init>({.address = nullptr, .count = 0, .type = MPI_BYTE}, from, tag, comm);
  if (is_found != nullptr) pause_in_poll();
  const std::shared_ptr<Message> send = find_send(membership_in(comm), {from, tag}, is_found == nullptr);
  if (is_found != nullptr) *is_found = send ? 1 : 0;
  if (!send) return MPI_SUCCESS;
  end_polling();
  send->describe(status);
  if (message == nullptr) return MPI_SUCCESS;
  *message = MPI_MESSAGE_NO_PROC;
  if (from != MPI_PROC_NULL) {
    claim_send(*send);
    *message = new Claimed{send, comm};
  }
  return MPI_SUCCESS;
}

int blocking_probe(int from, int tag, MPI_Comm comm, MPI_Status* status) {
  return look_for_send(from, tag, comm, nullptr, nullptr, status);
}

int immediate_probe(int from, int tag, MPI_Comm comm, int* is_found, MPI_Status* status) {
  if (is_found == nullptr) throw CallError{comm, MPI_ERR_ARG};
  return look_for_send(from, tag, comm, is_found, nullptr, status);
}

int matched_probe(int from, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status) {
  return look_for_send(from, tag, comm, nullptr, message, status);
}

Request receive_message(const Block& data, MPI_Message* message) {
  if (*message == MPI_MESSAGE_NO_PROC) return Posting({}, data, MPI_PROC_NULL, 0, MPI_COMM_WORLD).request();
  const std::unique_ptr<Claimed> claimed(static_cast<Claimed*>(std::exchange(*message, nullptr)));
  check_call<PMPI_Recv_init>(data, MPI_ANY_SOURCE, 0, claimed->comm);
  return {claimed->comm, {receive_claimed(*claimed->send, data)}};
}

int matched_receive(void* data, int count, MPI_Datatype type, MPI_Message* message, MPI_Status* status) {
  return wait_for(receive_message({.address = data, .count = count, .type = type}, message), status);
}

int immediate_matched_receive(void* data, int count, MPI_Datatype type, MPI_Message* message, MPI_Request* request) {
  return hand_out(receive_message({.address = data, .count = count, .type = type}, message), request);
}

}  // namespace

Replacements point_to_point_replacements() {
  using enum SendMode;
  // clang-format off
  return {
      timed<blocking_send<Blocking>, "MPI_Send">(), timed<blocking_send<Blocking>, "MPI_Rsend">(),
      timed<blocking_send<Synchronous>, "MPI_Ssend">(), timed<blocking_send<Buffered>, "MPI_Bsend">(),
      timed<immediate_send<Standard>, "MPI_Isend">(), timed<immediate_send<Standard>, "MPI_Irsend">(),
      timed<immediate_send<Synchronous>, "MPI_Issend">(), timed<immediate_send<Buffered>, "MPI_Ibsend">(),
      untimed<persistent_send<Standard>, "MPI_Send_init">(), untimed<persistent_send<Standard>, "MPI_Rsend_init">(),
      untimed<persistent_send<Synchronous>, "MPI_Ssend_init">(), untimed<persistent_send<Buffered>, "MPI_Bsend_init">(),
      timed<blocking_receive, "MPI_Recv">(), timed<immediate_receive, "MPI_Irecv">(),
      untimed<persistent_receive, "MPI_Recv_init">(),
      timed<send_and_receive<MPI_Status>, "MPI_Sendrecv">(), timed<send_and_receive<MPI_Request>, "MPI_Isendrecv">(),
      timed<send_and_replace<MPI_Status>, "MPI_Sendrecv_replace">(),
      timed<send_and_replace<MPI_Request>, "MPI_Isendrecv_replace">(),

      timed<blocking_probe, "MPI_Probe">(), timed<immediate_probe, "MPI_Iprobe">(),
      timed<matched_probe, "MPI_Mprobe">(), timed<look_for_send, "MPI_Improbe">(),
      timed<matched_receive, "MPI_Mrecv">(), timed<immediate_matched_receive, "MPI_Imrecv">(),

      timed<start_request, "MPI_Start">(), timed<start_requests, "MPI_Startall">(),
      untimed<free_request, "MPI_Request_free">(), untimed<cancel_request, "MPI_Cancel">(),
      timed<request_status, "MPI_Request_get_status">(), timed<wait_one, "MPI_Wait">(), timed<test_one, "MPI_Test">(),
      timed<wait_all, "MPI_Waitall">(), timed<test_all, "MPI_Testall">(), timed<wait_any, "MPI_Waitany">(),
      timed<test_any, "MPI_Testany">(), timed<wait_some, "MPI_Waitsome">(), timed<test_some, "MPI_Testsome">()};
  // clang-format on
}

}  // namespace collsim::smpi::exec
