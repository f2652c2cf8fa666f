// The allreduces that sum towards a root and copy the result back. Inside a node the GPUs form a chain or, under NVLS,
// a star through NVSwitch for each GPU's share. The nodes form a double binary tree or, under CollNet, a star through
// the network's switches.

#include <cmath>

#include "collectives/nccl/double_tree.hpp"
#include "collectives/nccl/pipeline.hpp"
#include "collectives/nccl/schemes.hpp"

namespace collsim::nccl {
namespace {

constexpr Bytes nvls_chunk = 128 * KiB;

/// Smaller chunks fill a deep tree sooner.
Bytes chunk_of_tree(const Shape& shape, const Channels& channels) {
  const double gpus = shape.placement->most_ranks_per_node();
  Bytes chunk = channels.slot();
  const auto halve = [&](double least_chunks, Bytes floor) {
    while (shape.bytes.real() / (channels.count * chunk.real()) < least_chunks && chunk > floor) chunk = chunk / 2;
  };
  if (channels.protocol == GpuProtocol::LL128) {
    const double steps = (1 + floor_log2(shape.nodes()) + 0.1 * gpus) / gpus;
    halve(64 * steps, 128 * KiB);
    halve(16 * steps, 32 * KiB);
  } else if (channels.protocol == GpuProtocol::Simple && is_before_pxn(shape)) {
    const double depth = gpus - 1 + floor_log2(shape.nodes());
    halve(8 * depth, 128 * KiB);
    halve(4 * depth, 64 * KiB);
    halve(depth, 32 * KiB);
  }
  return chunk;
}

TreeSeat seat_in_node_chain(const Call& call, const Channels& channels, const Route& route) {
  const int node = route.node_of(call.rank);
  const int place = route.place_of(call.rank);
  TreeSeat seat;
  if (place > 0) seat.parent = {.rank = call.peer(route.rank_at(node, place - 1)), .use = channels.use(Way::Direct)};
  if (place + 1 < route.gpus_on(node))
    seat.children.push_back({.rank = call.peer(route.rank_at(node, place + 1)), .use = channels.use(Way::Direct)});
  return seat;
}

/// The chain's first GPU talks to the parent node. The two child nodes attach to its second and its first GPU.
TreeSeat seat_in_tree(const Call& call, const Channels& channels, int strand) {
  const Route route(call, channels.routes, strand);
  const int node = route.node_of(call.rank);
  const DoubleTreeSeat among_nodes(node, call.nodes(), strand >= channels.routes.distinct);
  const auto attachment = [&](int parent, bool is_second_child) {
    return route.rank_at(parent, is_second_child ? 0 : std::min(1, route.gpus_on(parent) - 1));
  };
  TreeSeat seat = seat_in_node_chain(call, channels, route);
  if (!seat.parent && among_nodes.parent != DoubleTreeSeat::none)
    seat.parent = {.rank = call.peer(attachment(among_nodes.parent, among_nodes.is_second_child)),
                   .use = channels.use(route.way_out())};
  for (const bool is_second : {false, true}) {
    const int child = among_nodes.children[is_second ? 1 : 0];
    if (child != DoubleTreeSeat::none && attachment(node, is_second) == call.rank)
      seat.children.push_back({.rank = call.peer(route.rank_at(child, 0)), .use = channels.use(route.way_in())});
  }
  return seat;
}

/// The first node's GPU stands in for the switches; see Medium.
TreeSeat seat_in_collnet(const Call& call, const Channels& channels, int strand) {
  const Route route(call, channels.routes, strand);
  TreeSeat seat = seat_in_node_chain(call, channels, route);
  const int switches = route.rank_at(0, 0);
  if (call.rank == switches) {
    for (int node = 1; node < call.nodes(); ++node)
      seat.children.push_back({.rank = call.peer(route.rank_at(node, 0)), .use = channels.use(Way::FromSwitches)});
  } else if (!seat.parent) {
    seat.parent = {.rank = call.peer(switches), .use = channels.use(Way::ToSwitches)};
  }
  return seat;
}

/// Each GPU is the head of a share, which NVSwitch sums for it and multicasts from it.
TreeSeat seat_in_nvls(const Call& call, const Channels& channels, int strand) {
  const Placement& placement = *call.placement;
  const int node = placement.group_of(Rank{call.rank});
  const int heads = channels.routes.distinct;
  const auto head_of = [&](int other) { return call.peer(static_cast<int>(placement.members(other)[strand % heads])); };
  const auto through_switch = [&](Way way) {
    return ChannelUse{.multicast_group = static_cast<std::uint8_t>(heads), .way = way};
  };
  if (head_of(node) != call.peer(call.rank))
    return {.parent = Neighbour{.rank = head_of(node), .use = through_switch(Way::ToSwitches)}};
  TreeSeat seat;
  for (const Rank member : placement.members(node)) {
    if (member != Rank{call.rank})
      seat.children.push_back({.rank = call.peer(static_cast<int>(member)), .use = through_switch(Way::FromSwitches)});
  }
  const DoubleTreeSeat among_nodes(node, call.nodes(), strand >= heads);
  if (among_nodes.parent != DoubleTreeSeat::none) seat.parent = {.rank = head_of(among_nodes.parent)};
  for (const int child : among_nodes.children) {
    if (child != DoubleTreeSeat::none) seat.children.push_back({.rank = head_of(child)});
  }
  return seat;
}

}  // namespace

Steps tree_steps(Call call, Scheme scheme, GpuProtocol protocol) {
  const Channels channels(call, scheme, protocol);
  const bool is_chain = scheme == Scheme::Tree || scheme == Scheme::Collnet;
  const auto seat_in = scheme == Scheme::Tree ? seat_in_tree : is_chain ? seat_in_collnet : seat_in_nvls;
  const Bytes chunk = is_chain ? chunk_of_tree(call, channels) : nvls_chunk;
  const bool overlaps = !is_before_pxn(call) || protocol == GpuProtocol::LL128 || scheme != Scheme::Tree;
  const Passes passes = overlaps ? Passes::BothAtOnce : Passes::UpThenDown;
  co_yield launch(call, scheme, protocol);
  for (int strand = 0; strand < channels.strands; ++strand)
    co_yield pipeline(call, channels, strand, seat_in(call, channels, strand), chunk, passes);
  co_yield step::join;
}

Cost tree_cost(const Shape& shape, Scheme scheme, GpuProtocol protocol) {
  const Channels channels(shape, scheme, protocol);
  const bool is_chain = scheme == Scheme::Tree || scheme == Scheme::Collnet;
  const int depth = (is_chain ? shape.placement->most_ranks_per_node() - 1 : 1) +
                    (scheme == Scheme::Collnet ? 1 : ceil_log2(shape.nodes()));
  const int copies = scheme == Scheme::Collnet ? 1 : 2;
  const Bytes share = shape.bytes / std::min(channels.strands, shape.nodes() == 1 ? 1 : channels.routes.distinct);
  return (messages(copies, share) +
          messages(2 * depth - copies,
                   std::min(shape.bytes / channels.count, is_chain ? chunk_of_tree(shape, channels) : nvls_chunk)))
      .as_bound();
}

}  // namespace collsim::nccl
