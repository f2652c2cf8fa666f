#include <numeric>
#include <tuple>

#include "engines/smpi/exec/collective_call.hpp"
#include "engines/smpi/exec/errors.hpp"
#include "engines/smpi/exec/paused.hpp"
#include "engines/smpi/exec/replacements.hpp"
#include "engines/smpi/exec/requests.hpp"

namespace collsim::smpi::exec {
namespace {

using SharedEntry = std::shared_ptr<CollectiveCall>;

/// A call in which the rank has left its input.
struct Entered {
  SharedEntry call;
  Operation operation;
  /// Takes the rank's output, once the algorithm has ended.
  std::function<void()> take = [] {};
  /// False where each rank knows only its own sizes.
  bool is_shared = true;
};

Operation call_with(Collective collective, const Block& data, int root = 0) {
  return {.collective = collective,
          .bytes = data.size(),
          .root = root,
          .element = data.count > 0 ? data.element() : no_bytes};
}

Operation call_with(Collective collective, Counts sizes, int root = 0) {
  const std::shared_ptr<const Counts> counts = std::make_shared<const Counts>(std::move(sizes));
  return {.collective = collective, .bytes = counts->mean(), .root = root, .counts = counts};
}

// A program may free a datatype or an operation while its call is in flight, so each way of taking holds them.
std::function<void()> taking_each(const SharedEntry& call, const BlockRow& into, int nth = 0) {
  return [call, into, nth, type = HeldType::hold(into.first.type)] { call->take_each(into, nth); };
}

std::function<void()> taking_one(const SharedEntry& call, const Block& into, int from, int nth = 0) {
  return [call, into, from, nth, type = HeldType::hold(into.type)] { call->take(into, from, nth); };
}

/// `own` is a share of the reduction of the vectors `all` of ranks 0 to `last`, and starts at element `first`.
std::function<void()> taking_reduced(const SharedEntry& call, const Block& all, const Block& own, int first, int last,
                                     MPI_Op op) {
  return [call, all, own, first, last, op, type = HeldType::hold(all.type), held = HeldOp::hold(op)] {
    if (last >= 0 && own.size() > no_bytes)
      own.unpack(call->reduced(last, all, op).data() + (all.element() * first).value(), own.size());
  };
}

/// Every rank gets the reduction up to some rank's input, or nothing.
Entered reduce_to_each(Collective collective, const void* from, const Block& result, MPI_Op op, int root,
                       MPI_Comm comm) {
  const SharedEntry call = std::make_shared<CollectiveCall>(comm);
  call->give({.address = is_in_place(from) ? result.address : from, .count = result.count, .type = result.type});
  int last = call->ranks() - 1;
  if (collective == Collective::Scan) last = call->rank();
  if (collective == Collective::Exscan) last = call->rank() - 1;
  if (collective == Collective::Reduce && call->rank() != root) last = -1;
  Operation operation = call_with(collective, result, root);
  // In a reduce, only the root can say so.
  operation.is_in_place = is_in_place(from) && collective != Collective::Reduce;
  return {.call = call, .operation = operation, .take = taking_reduced(call, result, result, 0, last, op)};
}

Entered reduce_and_share(const SharedEntry& call, Operation operation, const Block& all, const Block& own, int first,
                         MPI_Op op) {
  call->give({.address = is_in_place(all.address) ? own.address : all.address, .count = all.count, .type = all.type});
  if (all.count > 0) operation.element = all.element();
  return {.call = call, .operation = operation, .take = taking_reduced(call, all, own, first, call->ranks() - 1, op)};
}

Entered enter_rooted(const SharedEntry& call, Collective collective, const Block& own, const BlockRow& all, int root) {
  const bool is_uneven = traits(collective).uneven;
  return {.call = call,
          .operation = is_uneven && call->rank() == root
                           ? call_with(collective, Counts({all.sizes(call->ranks())}), root)
                           : Operation{.collective = collective, .bytes = own.size(), .root = root},
          .is_shared = !is_uneven};
}

Entered gather_at(Collective collective, const Block& sent, const BlockRow& received, int root, MPI_Comm comm) {
  const SharedEntry call = std::make_shared<CollectiveCall>(comm);
  const Block own = is_in_place(sent.address) ? received[call->rank()] : sent;
  call->give(own);
  Entered entered = enter_rooted(call, collective, own, received, root);
  if (call->rank() == root) entered.take = taking_each(call, received);
  return entered;
}

Entered scatter_from(Collective collective, const BlockRow& sent, const Block& received, int root, MPI_Comm comm) {
  const SharedEntry call = std::make_shared<CollectiveCall>(comm);
  if (call->rank() == root) call->give_each(sent);
  const bool stays = is_in_place(received.address);
  Entered entered = enter_rooted(call, collective, stays ? sent[call->rank()] : received, sent, root);
  if (!stays) entered.take = taking_one(call, received, root, call->rank());
  return entered;
}

Entered gather_everywhere(const Block& sent, const BlockRow& received, MPI_Comm comm) {
  const SharedEntry call = std::make_shared<CollectiveCall>(comm);
  call->give(is_in_place(sent.address) ? received[call->rank()] : sent);
  return {.call = call,
          .operation = received.counts != nullptr
                           ? call_with(Collective::Allgatherv, Counts({received.sizes(call->ranks())}))
                           : Operation{Collective::Allgather, received.first.size()},
          .take = taking_each(call, received)};
}

Entered exchange_all(const BlockRow& given, const BlockRow& received, MPI_Comm comm) {
  const SharedEntry call = std::make_shared<CollectiveCall>(comm);
  const BlockRow& sent = is_in_place(given.first.address) ? received : given;
  call->give_each(sent);
  const bool is_uneven = received.counts != nullptr;
  return {.call = call,
          .operation = is_uneven ? call_with(Collective::Alltoallv, Counts::seen_by_one(sent.sizes(call->ranks()),
                                                                                        received.sizes(call->ranks())))
                                 : Operation{Collective::Alltoall, received.first.size()},
          .take = taking_each(call, received, call->rank()),
          .is_shared = !is_uneven};
}

Entered barrier(MPI_Comm comm) {
  return {.call = std::make_shared<CollectiveCall>(comm), .operation = {Collective::Barrier}};
}

Entered bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  const Block data{.address = buffer, .count = count, .type = type};
  Entered entered{.call = std::make_shared<CollectiveCall>(comm),
                  .operation = call_with(Collective::Bcast, data, root)};
  if (entered.call->rank() == root) {
    entered.call->give(data);
  } else {
    entered.take = taking_one(entered.call, data, root);
  }
  return entered;
}

Entered reduce(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  return reduce_to_each(Collective::Reduce, from, {.address = into, .count = count, .type = type}, op, root, comm);
}

Entered allreduce(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Allreduce, from, {.address = into, .count = count, .type = type}, op, 0, comm);
}

Entered scan(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Scan, from, {.address = into, .count = count, .type = type}, op, 0, comm);
}

Entered exscan(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Exscan, from, {.address = into, .count = count, .type = type}, op, 0, comm);
}

Entered reduce_scatter(const void* from, void* into, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const SharedEntry call = std::make_shared<CollectiveCall>(comm);
  const BlockRow shares{{.type = type}, counts};
  return reduce_and_share(call, call_with(Collective::ReduceScatter, Counts({shares.sizes(call->ranks())})),
                          {.address = from, .count = std::accumulate(counts, counts + call->ranks(), 0), .type = type},
                          {.address = into, .count = counts[call->rank()], .type = type},
                          std::accumulate(counts, counts + call->rank(), 0), op);
}

Entered reduce_scatter_block(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const SharedEntry call = std::make_shared<CollectiveCall>(comm);
  const Block own{.address = into, .count = count, .type = type};
  return reduce_and_share(call, call_with(Collective::ReduceScatterBlock, own),
                          {.address = from, .count = count * call->ranks(), .type = type}, own, count * call->rank(),
                          op);
}

Entered gather(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type, int root,
               MPI_Comm comm) {
  return gather_at(Collective::Gather, {.address = from, .count = sent, .type = sent_type},
                   {{.address = into, .count = each, .type = type}}, root, comm);
}

Entered gatherv(const void* from, int sent, MPI_Datatype sent_type, void* into, const int* counts, const int* places,
                MPI_Datatype type, int root, MPI_Comm comm) {
  return gather_at(Collective::Gatherv, {.address = from, .count = sent, .type = sent_type},
                   {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places},
                   root, comm);
}

Entered scatter(const void* from, int each, MPI_Datatype sent_type, void* into, int count, MPI_Datatype type, int root,
                MPI_Comm comm) {
  return scatter_from(Collective::Scatter, {{.address = from, .count = each, .type = sent_type}},
                      {.address = into, .count = count, .type = type}, root, comm);
}

Entered scatterv(const void* from, const int* counts, const int* places, MPI_Datatype sent_type, void* into, int count,
                 MPI_Datatype type, int root, MPI_Comm comm) {
  return scatter_from(
      Collective::Scatterv,
      {.first = {.address = from, .count = 0, .type = sent_type}, .counts = counts, .displacements = places},
      {.address = into, .count = count, .type = type}, root, comm);
}

Entered allgather(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type,
                  MPI_Comm comm) {
  return gather_everywhere({.address = from, .count = sent, .type = sent_type},
                           {{.address = into, .count = each, .type = type}}, comm);
}

Entered allgatherv(const void* from, int sent, MPI_Datatype sent_type, void* into, const int* counts, const int* places,
                   MPI_Datatype type, MPI_Comm comm) {
  return gather_everywhere(
      {.address = from, .count = sent, .type = sent_type},
      {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places}, comm);
}

Entered alltoall(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type,
                 MPI_Comm comm) {
  return exchange_all({{.address = from, .count = sent, .type = sent_type}},
                      {{.address = into, .count = each, .type = type}}, comm);
}

Entered alltoallv(const void* from, const int* sent, const int* sent_places, MPI_Datatype sent_type, void* into,
                  const int* counts, const int* places, MPI_Datatype type, MPI_Comm comm) {
  return exchange_all(
      {.first = {.address = from, .count = 0, .type = sent_type}, .counts = sent, .displacements = sent_places},
      {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places}, comm);
}

/// It has a datatype for each peer. As in the libraries, each block goes straight to its rank, all at once.
int ialltoallw(const void* from, const int* sent, const int* sent_offsets, const MPI_Datatype* sent_types, void* into,
               const int* counts, const int* offsets, const MPI_Datatype* types, MPI_Comm comm, MPI_Request* handle) {
  const Membership own = membership_in(comm);
  if (handle == nullptr) throw CallError{comm, MPI_ERR_REQUEST};
  const std::int64_t number = ++own.own().alltoallw_calls;
  Request request{.comm = comm};
  for (int peer = 0; peer < own.ranks(); ++peer) {
    const Block received = Block{.address = into, .count = counts[peer], .type = types[peer]}.moved(offsets[peer]);
    const Block given =
        is_in_place(from)
            ? received
            : Block{.address = from, .count = sent[peer], .type = sent_types[peer]}.moved(sent_offsets[peer]);
    // It is copied before anything is received, which MPI_IN_PLACE needs.
    const std::shared_ptr<const Packed> payload = std::make_shared<const Packed>(given.pack_for_collective());
    if (peer == own.rank) {
      received.unpack(*payload);
      continue;
    }
    request.messages.push_back(post_send(own, peer, {.tag = 0, .collective = number}, {}, SendMode::Standard, payload));
    request.messages.push_back(post_receive(own, {.source = peer, .tag = 0, .collective = number}, received));
  }
  *handle = add_request(std::move(request));
  return MPI_SUCCESS;
}

int alltoallw(const void* from, const int* sent, const int* sent_offsets, const MPI_Datatype* sent_types, void* into,
              const int* counts, const int* offsets, const MPI_Datatype* types, MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  ialltoallw(from, sent, sent_offsets, sent_types, into, counts, offsets, types, comm, &request);
  return wait_one(&request, MPI_STATUS_IGNORE);
}

/// The blocking and the non-blocking function of MPI, from the one that enters the call.
template <auto Enter>
struct Forms;

template <typename... Arguments, Entered (*Enter)(Arguments...)>
struct Forms<Enter> {
  static int blocking(Arguments... arguments) {
    const Entered entered = Enter(arguments...);
    entered.call->agree_on(entered.operation, entered.is_shared);
    entered.call->play();
    entered.take();
    return MPI_SUCCESS;
  }

  static int nonblocking(Arguments... arguments, MPI_Request* handle) {
    MPI_Comm comm = std::get<MPI_Comm>(std::tuple(arguments...));
    if (handle == nullptr) throw CallError{comm, MPI_ERR_REQUEST};
    Entered entered = Enter(arguments...);
    entered.operation.collective = nonblocking_form(entered.operation.collective);
    entered.call->agree_on(entered.operation, entered.is_shared);
    *handle = add_request({.comm = comm, .collective = entered.call->start(entered.call), .finish = entered.take});
    return MPI_SUCCESS;
  }
};

}  // namespace

#define BOTH_FORMS(function, name) \
  timed<Forms<function>::blocking, name>(), timed<Forms<function>::nonblocking, "MPI_I" #function>()

Replacements collective_replacements() {
  // clang-format off
  return {
      BOTH_FORMS(barrier, "MPI_Barrier"), BOTH_FORMS(bcast, "MPI_Bcast"), BOTH_FORMS(reduce, "MPI_Reduce"),
      BOTH_FORMS(allreduce, "MPI_Allreduce"), BOTH_FORMS(gather, "MPI_Gather"), BOTH_FORMS(gatherv, "MPI_Gatherv"),
      BOTH_FORMS(scatter, "MPI_Scatter"), BOTH_FORMS(scatterv, "MPI_Scatterv"), BOTH_FORMS(allgather, "MPI_Allgather"),
      BOTH_FORMS(allgatherv, "MPI_Allgatherv"), BOTH_FORMS(alltoall, "MPI_Alltoall"),
      BOTH_FORMS(alltoallv, "MPI_Alltoallv"), BOTH_FORMS(reduce_scatter, "MPI_Reduce_scatter"),
      BOTH_FORMS(reduce_scatter_block, "MPI_Reduce_scatter_block"), BOTH_FORMS(scan, "MPI_Scan"),
      BOTH_FORMS(exscan, "MPI_Exscan"), timed<alltoallw, "MPI_Alltoallw">(), timed<ialltoallw, "MPI_Ialltoallw">()};
  // clang-format on
}

}  // namespace collsim::smpi::exec
