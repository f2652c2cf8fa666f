#include "engines/smpi/exec/linear_collectives.hpp"

#include <numeric>

#include "engines/smpi/exec/paused.hpp"
#include "engines/smpi/exec/requests.hpp"

namespace collsim::smpi::exec {
namespace {

using Payload = std::shared_ptr<const Packed>;

Payload payload_of(const Block& block) { return std::make_shared<const Packed>(block.pack_for_collective()); }

/// One rank's messages in one call. All that it sends is copied before it receives, which MPI_IN_PLACE needs.
class LinearCall {
 public:
  explicit LinearCall(MPI_Comm comm, int root = 0)
      : comm_(comm), own_(membership_in(comm)), number_(++own_.own().nonblocking_calls) {
    own_.require_root(root);
  }

  [[nodiscard]] int rank() const { return own_.rank; }
  [[nodiscard]] int ranks() const { return own_.ranks(); }

  void send(int to, Payload data) { peers_[to].sent = std::move(data); }
  void send_to_ranks(int first, int end, const Payload& data) {
    for (int to = first; to < end; ++to) send(to, data);
  }
  void send_each(const BlockRow& row) {
    for (int to = 0; to < ranks(); ++to) send(to, payload_of(row[to]));
  }
  void receive(int from, const Block& into) { peers_[from].received = into; }
  void receive_each(const BlockRow& row) {
    for (int from = 0; from < ranks(); ++from) receive(from, row[from]);
  }

  /// Receives from ranks 0 to `senders` - 1, and reduces that in rank order.
  void reduce(int senders, const Block& result, MPI_Op op) {
    if (senders == 0) return;
    const std::shared_ptr<std::vector<Packed>> inputs =
        std::make_shared<std::vector<Packed>>(senders, Packed(result.size().value()));
    for (int from = 0; Packed & input : *inputs)
      receive(from++, {.address = input.data(), .count = static_cast<int>(input.size()), .type = MPI_BYTE});
    if (result.size() == no_bytes) return;
    finish_ = [inputs, result, op, type = HeldType::hold(result.type), held = HeldOp::hold(op)] {
      for (std::size_t next = 1; next < inputs->size(); ++next)
        combine((*inputs)[next - 1], (*inputs)[next], result, op);
      result.unpack(inputs->back());
    };
  }

  /// The last rank to enter tells the others.
  void synchronize() {
    std::map<std::int64_t, int>& arrivals = own_.communicator->barrier_arrivals;
    if (++arrivals[number_] < ranks()) {
      receive(MPI_ANY_SOURCE, {.address = nullptr, .count = 0, .type = MPI_BYTE});
    } else {
      arrivals.erase(number_);
      send_to_ranks(0, ranks(), payload_of({}));
    }
  }

  int start(MPI_Request* handle) const {
    if (handle == nullptr) throw CallError{comm_, MPI_ERR_REQUEST};
    Request request{.comm = comm_, .finish = finish_};
    for (const auto& [peer, part] : peers_) {
      if (peer == rank()) {
        if (part.sent && part.received) part.received->unpack(*part.sent);
        continue;
      }
      if (part.sent)
        request.messages.push_back(post_send(own_, peer, {.source = rank(), .tag = 0, .collective = number_}, {},
                                             SendMode::Standard, part.sent));
      if (part.received)
        request.messages.push_back(
            post_receive(own_, {.source = peer, .tag = 0, .collective = number_}, *part.received));
    }
    *handle = add_request(std::move(request));
    return MPI_SUCCESS;
  }

 private:
  struct Peer {
    Payload sent;
    std::optional<Block> received;
  };

  MPI_Comm comm_;
  Membership own_;
  std::int64_t number_;
  std::map<int, Peer> peers_;
  std::function<void()> finish_;
};

Payload reduction_input(const void* from, const Block& result) {
  return payload_of({.address = is_in_place(from) ? result.address : from, .count = result.count, .type = result.type});
}

int ibarrier(MPI_Comm comm, MPI_Request* request) {
  LinearCall call(comm);
  call.synchronize();
  return call.start(request);
}

int ibcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm, MPI_Request* request) {
  LinearCall call(comm, root);
  if (call.rank() == root) {
    call.send_to_ranks(0, call.ranks(), payload_of({.address = buffer, .count = count, .type = type}));
  } else {
    call.receive(root, {.address = buffer, .count = count, .type = type});
  }
  return call.start(request);
}

int ireduce(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm,
            MPI_Request* request) {
  LinearCall call(comm, root);
  call.send(root, reduction_input(from, {.address = into, .count = count, .type = type}));
  if (call.rank() == root) call.reduce(call.ranks(), {.address = into, .count = count, .type = type}, op);
  return call.start(request);
}

int iallreduce(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
               MPI_Request* request) {
  LinearCall call(comm);
  call.send_to_ranks(0, call.ranks(), reduction_input(from, {.address = into, .count = count, .type = type}));
  call.reduce(call.ranks(), {.address = into, .count = count, .type = type}, op);
  return call.start(request);
}

template <bool IncludesOwn>
int iscan(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm, MPI_Request* request) {
  LinearCall call(comm);
  call.send_to_ranks(call.rank(), call.ranks(), reduction_input(from, {.address = into, .count = count, .type = type}));
  call.reduce(call.rank() + (IncludesOwn ? 1 : 0), {.address = into, .count = count, .type = type}, op);
  return call.start(request);
}

int ireduce_scatter(const void* from, void* into, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                    MPI_Request* request) {
  LinearCall call(comm);
  std::vector<int> places(call.ranks());
  std::exclusive_scan(counts, counts + call.ranks(), places.begin(), 0);
  call.send_each({.first = {.address = is_in_place(from) ? into : from, .count = 0, .type = type},
                  .counts = counts,
                  .displacements = places.data()});
  call.reduce(call.ranks(), {.address = into, .count = counts[call.rank()], .type = type}, op);
  return call.start(request);
}

int ireduce_scatter_block(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm,
                          MPI_Request* request) {
  const std::vector<int> counts(membership_in(comm).ranks(), count);
  return ireduce_scatter(from, into, counts.data(), type, op, comm, request);
}

int start_gather(const Block& sent, const BlockRow& received, int root, MPI_Comm comm, MPI_Request* request) {
  LinearCall call(comm, root);
  if (!is_in_place(sent.address)) call.send(root, payload_of(sent));
  if (call.rank() == root) call.receive_each(received);
  return call.start(request);
}

int start_scatter(const BlockRow& sent, const Block& received, int root, MPI_Comm comm, MPI_Request* request) {
  LinearCall call(comm, root);
  if (call.rank() == root) call.send_each(sent);
  if (!is_in_place(received.address)) call.receive(root, received);
  return call.start(request);
}

int start_allgather(const Block& sent, const BlockRow& received, MPI_Comm comm, MPI_Request* request) {
  LinearCall call(comm);
  call.send_to_ranks(0, call.ranks(), payload_of(is_in_place(sent.address) ? received[call.rank()] : sent));
  call.receive_each(received);
  return call.start(request);
}

int start_alltoall(const BlockRow& sent, const BlockRow& received, MPI_Comm comm, MPI_Request* request) {
  LinearCall call(comm);
  call.send_each(is_in_place(sent.first.address) ? received : sent);
  call.receive_each(received);
  return call.start(request);
}

int igather(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type, int root,
            MPI_Comm comm, MPI_Request* request) {
  return start_gather({.address = from, .count = sent, .type = sent_type},
                      {{.address = into, .count = each, .type = type}}, root, comm, request);
}

int igatherv(const void* from, int sent, MPI_Datatype sent_type, void* into, const int* counts, const int* places,
             MPI_Datatype type, int root, MPI_Comm comm, MPI_Request* request) {
  return start_gather({.address = from, .count = sent, .type = sent_type},
                      {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places},
                      root, comm, request);
}

int iscatter(const void* from, int each, MPI_Datatype sent_type, void* into, int count, MPI_Datatype type, int root,
             MPI_Comm comm, MPI_Request* request) {
  return start_scatter({{.address = from, .count = each, .type = sent_type}},
                       {.address = into, .count = count, .type = type}, root, comm, request);
}

int iscatterv(const void* from, const int* counts, const int* places, MPI_Datatype sent_type, void* into, int count,
              MPI_Datatype type, int root, MPI_Comm comm, MPI_Request* request) {
  return start_scatter(
      {.first = {.address = from, .count = 0, .type = sent_type}, .counts = counts, .displacements = places},
      {.address = into, .count = count, .type = type}, root, comm, request);
}

int iallgather(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type,
               MPI_Comm comm, MPI_Request* request) {
  return start_allgather({.address = from, .count = sent, .type = sent_type},
                         {{.address = into, .count = each, .type = type}}, comm, request);
}

int iallgatherv(const void* from, int sent, MPI_Datatype sent_type, void* into, const int* counts, const int* places,
                MPI_Datatype type, MPI_Comm comm, MPI_Request* request) {
  return start_allgather(
      {.address = from, .count = sent, .type = sent_type},
      {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places}, comm, request);
}

int ialltoall(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type,
              MPI_Comm comm, MPI_Request* request) {
  return start_alltoall({{.address = from, .count = sent, .type = sent_type}},
                        {{.address = into, .count = each, .type = type}}, comm, request);
}

int ialltoallv(const void* from, const int* sent, const int* sent_places, MPI_Datatype sent_type, void* into,
               const int* counts, const int* places, MPI_Datatype type, MPI_Comm comm, MPI_Request* request) {
  return start_alltoall(
      {.first = {.address = from, .count = 0, .type = sent_type}, .counts = sent, .displacements = sent_places},
      {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places}, comm, request);
}

int ialltoallw(const void* from, const int* sent, const int* sent_offsets, const MPI_Datatype* sent_types, void* into,
               const int* counts, const int* offsets, const MPI_Datatype* types, MPI_Comm comm, MPI_Request* request) {
  LinearCall call(comm);
  for (int peer = 0; peer < call.ranks(); ++peer) {
    const Block received = Block{.address = into, .count = counts[peer], .type = types[peer]}.moved(offsets[peer]);
    call.receive(peer, received);
    call.send(peer, payload_of(is_in_place(from)
                                   ? received
                                   : Block{.address = from, .count = sent[peer], .type = sent_types[peer]}.moved(
                                         sent_offsets[peer])));
  }
  return call.start(request);
}

int alltoallw(const void* from, const int* sent, const int* sent_offsets, const MPI_Datatype* sent_types, void* into,
              const int* counts, const int* offsets, const MPI_Datatype* types, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  ialltoallw(from, sent, sent_offsets, sent_types, into, counts, offsets, types, comm, &request);
  return wait_one(&request, MPI_STATUS_IGNORE);
}

}  // namespace

Replacements linear_collective_replacements() {
  // clang-format off
  return {
      timed<ibarrier, "MPI_Ibarrier">(), timed<ibcast, "MPI_Ibcast">(), timed<ireduce, "MPI_Ireduce">(),
      timed<iallreduce, "MPI_Iallreduce">(), timed<iscan<true>, "MPI_Iscan">(), timed<iscan<false>, "MPI_Iexscan">(),
      timed<ireduce_scatter, "MPI_Ireduce_scatter">(), timed<ireduce_scatter_block, "MPI_Ireduce_scatter_block">(),
      timed<igather, "MPI_Igather">(), timed<igatherv, "MPI_Igatherv">(), timed<iscatter, "MPI_Iscatter">(),
      timed<iscatterv, "MPI_Iscatterv">(), timed<iallgather, "MPI_Iallgather">(),
      timed<iallgatherv, "MPI_Iallgatherv">(), timed<ialltoall, "MPI_Ialltoall">(),
      timed<ialltoallv, "MPI_Ialltoallv">(), timed<ialltoallw, "MPI_Ialltoallw">(),
      timed<alltoallw, "MPI_Alltoallw">()};
  // clang-format on
}

}  // namespace collsim::smpi::exec
