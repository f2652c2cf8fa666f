// A broadcast is a pipelined chain along each ring, from the root. A reduce is the chain that ends there.

#include "collectives/nccl/schemes.hpp"

namespace collsim::nccl {
namespace {

TreeSeat seat_in_chain(const Call& call, const Channels& channels, int channel_set) {
  const Route route(call, channels.routes, channel_set);
  const int position = route.position_in_ring(call.rank);
  const int away_from_root = call.collective == Collective::Bcast ? 1 : -1;
  const ChannelUse use = channels.use(route.path_type_in());
  const int child = route.rank_in_ring(position + away_from_root);
  TreeSeat seat;
  if (call.rank != call.root)
    seat.parent = {.rank = call.peer(route.rank_in_ring(position - away_from_root)), .use = use};
  if (child != call.root) seat.children.push_back({.rank = call.peer(child), .use = use});
  return seat;
}

}  // namespace

Steps chain_steps(Call call, GpuProtocol protocol) {
  const Channels channels(call, Scheme::Ring, protocol);
  co_yield launch(call, Scheme::Ring, protocol);
  const Passes passes = call.collective == Collective::Bcast ? Passes::Down : Passes::Up;
  for (int channel_set = 0; channel_set < channels.channel_sets; ++channel_set)
    co_yield pipeline(call, channels, channel_set, seat_in_chain(call, channels, channel_set), channels.slot(), passes);
  co_yield step::join;
}

Cost chain_cost(const Shape& shape, GpuProtocol protocol) {
  const Channels channels(shape, Scheme::Ring, protocol);
  const Bytes share = shape.bytes / channels.channel_sets;
  return (messages(1, share) + messages(shape.ranks - 2, std::min(share, channels.slot()))).as_bound();
}

}  // namespace collsim::nccl
