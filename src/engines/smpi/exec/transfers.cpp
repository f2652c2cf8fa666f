#include "engines/smpi/exec/transfers.hpp"
#include "engines/smpi/simgrid_platform.hpp"

#include <limits>
#include <map>
#include <vector>

namespace collsim::smpi::exec {
namespace {

/// Tags come in blocks of four: one for a channel from a known source, one for a channel from any, and two for a
/// communicator's collectives in one context.
constexpr int tags_per_block = 4;

/// SMPI keeps a counter for each pair of ranks and tag that it has seen, so tags are used again.
struct TagPool {
  int made = 0;
  std::vector<int> unused;
};

std::map<std::pair<Rank, std::optional<Rank>>, TagPool> tag_pools;

/// A count is an int, so 2 GiB and more need the widest predefined type.
constexpr std::int64_t wide_element = 2 * sizeof(long double);
/// Almost 62 GiB of those. SMPI casts the size to an int, and this one then still counts as large.
constexpr int largest_count = 0x7BFFFFFF;

void* no_payload() { return MPI_BOTTOM; }  // NOLINT(performance-no-int-to-ptr)

}  // namespace

Channel open_channel(Rank target, std::optional<Rank> source) {
  TagPool& pool = tag_pools[{target, source}];
  if (pool.unused.empty())
    return {.target = target, .source = source, .tag = tags_per_block * pool.made++ + (source ? 0 : 1)};
  const int tag = pool.unused.back();
  pool.unused.pop_back();
  return {.target = target, .source = source, .tag = tag};
}

void close_channel(const Channel& channel) {
  tag_pools[{channel.target, channel.source}].unused.push_back(channel.tag);
}

int collective_tag(int communicator, Context context) {
  static std::map<std::pair<int, Context>, int> blocks;
  return tags_per_block * blocks.try_emplace({communicator, context}, static_cast<int>(blocks.size())).first->second +
         2;
}

MPI_Request send_on(const Channel& channel, Bytes size, Protocol protocol, Delivery delivery) {
  const bool fits = size.value() <= std::numeric_limits<int>::max();
  decltype(MPI_Isend)* const post = protocol == Protocol::Eager      ? MPI_Isend
                                    : protocol == Protocol::Buffered ? MPI_Ibsend
                                                                     : MPI_Issend;
  MPI_Request request = MPI_REQUEST_NULL;
  // How a send blocks makes no difference at sizes that do not fit.
  delivery.is_blocking = delivery.is_blocking && fits;
  announce_send(channel.target, size, delivery);
  post(no_payload(), static_cast<int>(fits ? size.value() : size.value() / wide_element),
       fits ? MPI_BYTE : MPI_C_LONG_DOUBLE_COMPLEX, static_cast<int>(channel.target), channel.tag, MPI_COMM_WORLD,
       &request);
  if (protocol != Protocol::Rendezvous) MPI_Wait(&request, MPI_STATUS_IGNORE);
  return request;
}

MPI_Request receive_on(const Channel& channel) {
  // Sends of every size look among SMPI's large receives, and large receives look among sends of every size.
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(no_payload(), largest_count, MPI_C_LONG_DOUBLE_COMPLEX,
            channel.source ? static_cast<int>(*channel.source) : MPI_ANY_SOURCE, channel.tag, MPI_COMM_WORLD, &request);
  return request;
}

}  // namespace collsim::smpi::exec
