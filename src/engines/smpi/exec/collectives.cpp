#include "engines/smpi/exec/collectives.hpp"

#include <numeric>

#include "engines/smpi/exec/visit.hpp"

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
  Visit visit(comm);
  visit.give({is_in_place(from) ? result.address : from, result.count, result.type});
  visit.play(call_with(collective, result, root));
  int last = visit.ranks() - 1;
  if (collective == Collective::Scan) last = visit.rank();
  if (collective == Collective::Exscan) last = visit.rank() - 1;
  if (collective == Collective::Reduce && visit.rank() != root) last = -1;
  if (last >= 0 && result.size() > no_bytes) result.unpack(visit.reduced(last, result, op));
  return MPI_SUCCESS;
}

/// `own` is this rank's share of the vector `all`, and starts at element `first`.
int reduce_and_share(Visit& visit, Operation operation, const Block& all, const Block& own, int first, MPI_Op op) {
  visit.give({is_in_place(all.address) ? own.address : all.address, all.count, all.type});
  if (all.count > 0) operation.element = all.element();
  visit.play(operation);
  if (own.size() > no_bytes)
    own.unpack(visit.reduced(visit.ranks() - 1, all, op).data() + (all.element() * first).value(), own.size());
  return MPI_SUCCESS;
}

void play_rooted(Visit& visit, Collective collective, const Block& own, const BlockRow& all, int root) {
  if (!traits(collective).uneven) {
    visit.play({.collective = collective, .bytes = own.size(), .root = root});
  } else if (visit.rank() == root) {
    visit.play_own_part(call_with(collective, Counts({all.sizes(visit.ranks())}), root));
  } else {
    visit.play_own_part({.collective = collective, .bytes = own.size(), .root = root});
  }
}

int gather_at(Collective collective, const Block& sent, const BlockRow& received, int root, MPI_Comm comm) {
  Visit visit(comm);
  const Block own = is_in_place(sent.address) ? received[visit.rank()] : sent;
  visit.give(own);
  play_rooted(visit, collective, own, received, root);
  if (visit.rank() == root) visit.take_each(received);
  return MPI_SUCCESS;
}

int scatter_from(Collective collective, const BlockRow& sent, const Block& received, int root, MPI_Comm comm) {
  Visit visit(comm);
  if (visit.rank() == root) visit.give_each(sent);
  const bool stays = is_in_place(received.address);
  play_rooted(visit, collective, stays ? sent[visit.rank()] : received, sent, root);
  if (!stays) visit.take(received, root, visit.rank());
  return MPI_SUCCESS;
}

int gather_everywhere(const Block& sent, const BlockRow& received, MPI_Comm comm) {
  Visit visit(comm);
  visit.give(is_in_place(sent.address) ? received[visit.rank()] : sent);
  visit.play(received.counts != nullptr ? call_with(Collective::Allgatherv, Counts({received.sizes(visit.ranks())}))
                                        : Operation{Collective::Allgather, received.first.size()});
  visit.take_each(received);
  return MPI_SUCCESS;
}

int exchange_all(const BlockRow& given, const BlockRow& received, MPI_Comm comm) {
  Visit visit(comm);
  const BlockRow& sent = is_in_place(given.first.address) ? received : given;
  visit.give_each(sent);
  if (received.counts != nullptr) {
    visit.play_own_part(call_with(Collective::Alltoallv,
                                  Counts::seen_by_one(sent.sizes(visit.ranks()), received.sizes(visit.ranks()))));
  } else {
    visit.play({Collective::Alltoall, received.first.size()});
  }
  visit.take_each(received, visit.rank());
  return MPI_SUCCESS;
}

}  // namespace

int barrier(MPI_Comm comm) {
  Visit(comm).play({Collective::Barrier});
  return MPI_SUCCESS;
}

int bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  Visit visit(comm);
  const Block data{buffer, count, type};
  if (visit.rank() == root) visit.give(data);
  visit.play(call_with(Collective::Bcast, data, root));
  if (visit.rank() != root) visit.take(data, root);
  return MPI_SUCCESS;
}

int reduce(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  return reduce_to_each(Collective::Reduce, from, {into, count, type}, op, root, comm);
}

int allreduce(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Allreduce, from, {into, count, type}, op, 0, comm);
}

int scan(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Scan, from, {into, count, type}, op, 0, comm);
}

int exscan(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_to_each(Collective::Exscan, from, {into, count, type}, op, 0, comm);
}

int reduce_scatter(const void* from, void* into, const int* counts, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  Visit visit(comm);
  const BlockRow shares{{.type = type}, counts};
  return reduce_and_share(visit, call_with(Collective::ReduceScatter, Counts({shares.sizes(visit.ranks())})),
                          {from, std::accumulate(counts, counts + visit.ranks(), 0), type},
                          {into, counts[visit.rank()], type}, std::accumulate(counts, counts + visit.rank(), 0), op);
}

int reduce_scatter_block(const void* from, void* into, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  Visit visit(comm);
  const Block own{into, count, type};
  return reduce_and_share(visit, call_with(Collective::ReduceScatterBlock, own), {from, count * visit.ranks(), type},
                          own, count * visit.rank(), op);
}

int gather(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type, int root,
           MPI_Comm comm) {
  return gather_at(Collective::Gather, {from, sent, sent_type}, {{into, each, type}}, root, comm);
}

int gatherv(const void* from, int sent, MPI_Datatype sent_type, void* into, const int* counts, const int* places,
            MPI_Datatype type, int root, MPI_Comm comm) {
  return gather_at(Collective::Gatherv, {from, sent, sent_type}, {{into, 0, type}, counts, places}, root, comm);
}

int scatter(const void* from, int each, MPI_Datatype sent_type, void* into, int count, MPI_Datatype type, int root,
            MPI_Comm comm) {
  return scatter_from(Collective::Scatter, {{from, each, sent_type}}, {into, count, type}, root, comm);
}

int scatterv(const void* from, const int* counts, const int* places, MPI_Datatype sent_type, void* into, int count,
             MPI_Datatype type, int root, MPI_Comm comm) {
  return scatter_from(Collective::Scatterv, {{from, 0, sent_type}, counts, places}, {into, count, type}, root, comm);
}

int allgather(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type,
              MPI_Comm comm) {
  return gather_everywhere({from, sent, sent_type}, {{into, each, type}}, comm);
}

int allgatherv(const void* from, int sent, MPI_Datatype sent_type, void* into, const int* counts, const int* places,
               MPI_Datatype type, MPI_Comm comm) {
  return gather_everywhere({from, sent, sent_type}, {{into, 0, type}, counts, places}, comm);
}

int alltoall(const void* from, int sent, MPI_Datatype sent_type, void* into, int each, MPI_Datatype type,
             MPI_Comm comm) {
  return exchange_all({{from, sent, sent_type}}, {{into, each, type}}, comm);
}

int alltoallv(const void* from, const int* sent, const int* sent_places, MPI_Datatype sent_type, void* into,
              const int* counts, const int* places, MPI_Datatype type, MPI_Comm comm) {
  return exchange_all({{from, 0, sent_type}, sent, sent_places}, {{into, 0, type}, counts, places}, comm);
}

}  // namespace collsim::smpi::exec
