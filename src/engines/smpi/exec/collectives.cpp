#include "engines/smpi/exec/collectives.hpp"

#include <numeric>

#include "engines/smpi/exec/collective_call.hpp"

namespace collsim::smpi::exec {
namespace {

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

/// Every rank gets the reduction up to some rank's input, or nothing.
int reduce_to_each(Collective collective, const void* from, const Block& result, MPI_Op op, int root, MPI_Comm comm) {
  CollectiveCall call(comm);
  call.give({.address = is_in_place(from) ? result.address : from, .count = result.count, .type = result.type});
  call.play(call_with(collective, result, root));
  int last = call.ranks() - 1;
  if (collective == Collective::Scan) last = call.rank();
  if (collective == Collective::Exscan) last = call.rank() - 1;
  if (collective == Collective::Reduce && call.rank() != root) last = -1;
  if (last >= 0 && result.size() > no_bytes) result.unpack(call.reduced(last, result, op));
  return MPI_SUCCESS;
}

/// `own` is this rank's share of the vector `all`, and starts at element `first`.
int reduce_and_share(CollectiveCall& call, Operation operation, const Block& all, const Block& own, int first,
                     MPI_Op op) {
  call.give({.address = is_in_place(all.address) ? own.address : all.address, .count = all.count, .type = all.type});
  if (all.count > 0) operation.element = all.element();
  call.play(operation);
  if (own.size() > no_bytes)
    own.unpack(call.reduced(call.ranks() - 1, all, op).data() + (all.element() * first).value(), own.size());
  return MPI_SUCCESS;
}

void play_rooted(CollectiveCall& call, Collective collective, const Block& own, const BlockRow& all, int root) {
  if (!traits(collective).uneven) {
    call.play({.collective = collective, .bytes = own.size(), .root = root});
  } else if (call.rank() == root) {
    call.play_own_part(call_with(collective, Counts({all.sizes(call.ranks())}), root));
  } else {
    call.play_own_part({.collective = collective, .bytes = own.size(), .root = root});
  }
}

int gather_at(Collective collective, const Block& sent, const BlockRow& received, int root, MPI_Comm comm) {
  CollectiveCall call(comm);
  const Block own = is_in_place(sent.address) ? received[call.rank()] : sent;
  call.give(own);
  play_rooted(call, collective, own, received, root);
  if (call.rank() == root) call.take_each(received);
  return MPI_SUCCESS;
}

int scatter_from(Collective collective, const BlockRow& sent, const Block& received, int root, MPI_Comm comm) {
  CollectiveCall call(comm);
  if (call.rank() == root) call.give_each(sent);
  const bool stays = is_in_place(received.address);
  play_rooted(call, collective, stays ? sent[call.rank()] : received, sent, root);
  if (!stays) call.take(received, root, call.rank());
  return MPI_SUCCESS;
}

int gather_everywhere(const Block& sent, const BlockRow& received, MPI_Comm comm) {
  CollectiveCall call(comm);
  call.give(is_in_place(sent.address) ? received[call.rank()] : sent);
  call.play(received.counts != nullptr ? call_with(Collective::Allgatherv, Counts({received.sizes(call.ranks())}))
                                       : Operation{Collective::Allgather, received.first.size()});
  call.take_each(received);
  return MPI_SUCCESS;
}

int exchange_all(const BlockRow& given, const BlockRow& received, MPI_Comm comm) {
  CollectiveCall call(comm);
  const BlockRow& sent = is_in_place(given.first.address) ? received : given;
  call.give_each(sent);
  if (received.counts != nullptr) {
    call.play_own_part(
        call_with(Collective::Alltoallv, Counts::seen_by_one(sent.sizes(call.ranks()), received.sizes(call.ranks()))));
  } else {
    call.play({Collective::Alltoall, received.first.size()});
  }
  call.take_each(received, call.rank());
  return MPI_SUCCESS;
}

}  // namespace

int barrier(MPI_Comm comm) {
  CollectiveCall(comm).play({Collective::Barrier});
  return MPI_SUCCESS;
}

int bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  CollectiveCall call(comm);
  const Block data{.address = buffer, .count = count, .type = type};
  if (call.rank() == root) call.give(data);
  call.play(call_with(Collective::Bcast, data, root));
  if (call.rank() != root) call.take(data, root);
  return MPI_SUCCESS;
}

int reduce(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  return reduce_to_each(Collective::Reduce, from, {.address = into, .count = count, .type = type}, op, root, comm);
}

int allreduce(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Allreduce, from, {.address = into, .count = count, .type = type}, op, 0, comm);
}

int scan(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Scan, from, {.address = into, .count = count, .type = type}, op, 0, comm);
}

int exscan(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Exscan, from, {.address = into, .count = count, .type = type}, op, 0, comm);
}

int reduce_scatter(const void* from, void* into, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  CollectiveCall call(comm);
  const BlockRow shares{{.type = type}, counts};
  return reduce_and_share(call, call_with(Collective::ReduceScatter, Counts({shares.sizes(call.ranks())})),
                          {.address = from, .count = std::accumulate(counts, counts + call.ranks(), 0), .type = type},
                          {.address = into, .count = counts[call.rank()], .type = type},
                          std::accumulate(counts, counts + call.rank(), 0), op);
}

int reduce_scatter_block(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  CollectiveCall call(comm);
  const Block own{.address = into, .count = count, .type = type};
  return reduce_and_share(call, call_with(Collective::ReduceScatterBlock, own),
                          {.address = from, .count = count * call.ranks(), .type = type}, own, count * call.rank(), op);
}

int gather(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type, int root,
           MPI_Comm comm) {
  return gather_at(Collective::Gather, {.address = from, .count = sent, .type = sent_type},
                   {{.address = into, .count = each, .type = type}}, root, comm);
}

int gatherv(const void* from, int sent, MPI_Datatype sent_type, void* into, const int* counts, const int* places,
            MPI_Datatype type, int root, MPI_Comm comm) {
  return gather_at(Collective::Gatherv, {.address = from, .count = sent, .type = sent_type},
                   {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places},
                   root, comm);
}

int scatter(const void* from, int each, MPI_Datatype sent_type, void* into, int count, MPI_Datatype type, int root,
            MPI_Comm comm) {
  return scatter_from(Collective::Scatter, {{.address = from, .count = each, .type = sent_type}},
                      {.address = into, .count = count, .type = type}, root, comm);
}

int scatterv(const void* from, const int* counts, const int* places, MPI_Datatype sent_type, void* into, int count,
             MPI_Datatype type, int root, MPI_Comm comm) {
  return scatter_from(
      Collective::Scatterv,
      {.first = {.address = from, .count = 0, .type = sent_type}, .counts = counts, .displacements = places},
      {.address = into, .count = count, .type = type}, root, comm);
}

int allgather(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type,
              MPI_Comm comm) {
  return gather_everywhere({.address = from, .count = sent, .type = sent_type},
                           {{.address = into, .count = each, .type = type}}, comm);
}

int allgatherv(const void* from, int sent, MPI_Datatype sent_type, void* into, const int* counts, const int* places,
               MPI_Datatype type, MPI_Comm comm) {
  return gather_everywhere(
      {.address = from, .count = sent, .type = sent_type},
      {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places}, comm);
}

int alltoall(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type,
             MPI_Comm comm) {
  return exchange_all({{.address = from, .count = sent, .type = sent_type}},
                      {{.address = into, .count = each, .type = type}}, comm);
}

int alltoallv(const void* from, const int* sent, const int* sent_places, MPI_Datatype sent_type, void* into,
              const int* counts, const int* places, MPI_Datatype type, MPI_Comm comm) {
  return exchange_all(
      {.first = {.address = from, .count = 0, .type = sent_type}, .counts = sent, .displacements = sent_places},
      {.first = {.address = into, .count = 0, .type = type}, .counts = counts, .displacements = places}, comm);
}

}  // namespace collsim::smpi::exec
