// The allreduces that sum towards a root and copy the result back. Inside a node the GPUs form a chain, or a star for
// each head's share, which under NVLS goes through NVSwitch. The nodes form a double binary tree or, with SHARP, a star
// through the network's switches.

#include <array>
#include <cmath>

#include "collectives/nccl/double_tree.hpp"
#include "collectives/nccl/schemes.hpp"

namespace collsim::nccl {
namespace {

/// What one channel moves at a time, for all heads together. Smaller chunks fill a deep tree sooner.
Bytes chunk_of_tree(const Shape& shape, const Channels& channels, Scheme scheme) {
  const double gpus = shape.placement->most_ranks_per_node();
  const int heads = has_heads(scheme) ? channels.routes.distinct : 1;
  Bytes chunk = channels.slot();
  const auto halve = [&](double least_chunks, Bytes floor) {
    while (shape.bytes.real() / (channels.count * heads * chunk.real()) < least_chunks && chunk > floor)
      chunk = chunk / 2;
  };
  const auto halve_for_depth = [&](double depth, std::array<double, 3> chunks_per_hop) {
    halve(chunks_per_hop[0] * depth, 128 * KiB);
    halve(chunks_per_hop[1] * depth, 64 * KiB);
    halve(chunks_per_hop[2] * depth, 32 * KiB);
  };
  if (scheme == Scheme::Nvls) {
    chunk = 128 * KiB;
    halve(64, 64 * KiB);
    halve(8, 32 * KiB);
    halve(2, 16 * KiB);
  } else if (scheme == Scheme::NvlsTree) {
    chunk = (shape.nodes() >= 4 ? 64 : 128) * KiB;
    halve(4, 64 * KiB);
    halve(1, 32 * KiB);
  } else if (scheme == Scheme::CollnetChain) {
    chunk = 256 * KiB;
    halve_for_depth(gpus, {64, 8, 1});
  } else if (scheme == Scheme::CollnetDirect) {
    halve_for_depth(std::min(2.0, gpus), {64, 8, 8});
  } else if (channels.protocol == GpuProtocol::LL128) {
    const double steps = (1 + floor_log2(shape.nodes()) + 0.1 * gpus) / gpus;
    halve(64 * steps, 128 * KiB);
    halve(16 * steps, 32 * KiB);
  } else if (channels.protocol == GpuProtocol::Simple && is_before_pxn(shape)) {
    halve_for_depth(gpus - 1 + floor_log2(shape.nodes()), {8, 4, 1});
  }
  return chunk * heads;
}

TreeSeat seat_in_node_chain(const Call& call, const Channels& channels, const Route& route) {
  const int node = route.node_of(call.rank);
  const int place = route.place_of(call.rank);
  TreeSeat seat;
  if (place > 0)
    seat.parent = {.rank = call.peer(route.rank_at(node, place - 1)), .use = channels.use(PathType::Direct)};
  if (place + 1 < route.gpus_on(node))
    seat.children.push_back({.rank = call.peer(route.rank_at(node, place + 1)), .use = channels.use(PathType::Direct)});
  return seat;
}

/// The chain's first GPU talks to the parent node. The two child nodes attach to its second and its first GPU.
TreeSeat seat_in_tree(const Call& call, const Channels& channels, int channel_set) {
  const Route route(call, channels.routes, channel_set);
  const int node = route.node_of(call.rank);
  const DoubleTreeSeat among_nodes(node, call.nodes(), channel_set >= channels.routes.distinct);
  const auto attachment = [&](int parent, bool is_second_child) {
    return route.rank_at(parent, is_second_child ? 0 : std::min(1, route.gpus_on(parent) - 1));
  };
  TreeSeat seat = seat_in_node_chain(call, channels, route);
  if (!seat.parent && among_nodes.parent != DoubleTreeSeat::none)
    seat.parent = {.rank = call.peer(attachment(among_nodes.parent, among_nodes.is_second_child)),
                   .use = channels.use(route.path_type_out())};
  for (const bool is_second : {false, true}) {
    const int child = among_nodes.children[is_second ? 1 : 0];
    if (child != DoubleTreeSeat::none && attachment(node, is_second) == call.rank)
      seat.children.push_back({.rank = call.peer(route.rank_at(child, 0)), .use = channels.use(route.path_type_in())});
  }
  return seat;
}

/// For the GPU at which the route enters its node. The first node's stands in for the switches; see Medium.
void attach_to_switches(const Call& call, const Route& route, ChannelUse use, TreeSeat& seat) {
  const int switches = route.rank_at(0, 0);
  use.path_type = call.rank == switches ? PathType::FromSwitches : PathType::ToSwitches;
  if (call.rank != switches) seat.parent = {.rank = call.peer(switches), .use = use};
  for (int node = 1; call.rank == switches && node < call.nodes(); ++node)
    seat.children.push_back({.rank = call.peer(route.rank_at(node, 0)), .use = use});
}

TreeSeat seat_in_collnet_chain(const Call& call, const Channels& channels, int channel_set) {
  const Route route(call, channels.routes, channel_set);
  TreeSeat seat = seat_in_node_chain(call, channels, route);
  if (!seat.parent) attach_to_switches(call, route, channels.use(PathType::Direct), seat);
  return seat;
}

/// A head has the share summed for it, by NVSwitch or by its own channels, and passes the result to all on its node.
TreeSeat seat_in_star(const Call& call, const Channels& channels, Scheme scheme, int channel_set) {
  const int heads = channels.routes.distinct;
  const Route route(call, channels.routes, channel_set);
  const int node = route.node_of(call.rank);
  const auto head_of = [&](int other) { return call.nodes() == 1 ? channel_set : route.rank_at(other, 0); };
  const auto use_of_link = [&](int gpu, PathType path_type) {
    if (!uses_nvls(scheme)) return channels.use(PathType::Direct);
    bool is_head = call.nodes() == 1 ? gpu < heads : heads == route.gpus_on(node);
    for (int other = 0; other < heads && !is_head && call.nodes() > 1; ++other)
      is_head = Route(call, channels.routes, other).rank_at(node, 0) == gpu;
    return ChannelUse{.multicast_heads = static_cast<std::uint8_t>(is_head ? heads : 1), .path_type = path_type};
  };
  if (head_of(node) != call.rank)
    return {.parent = Neighbour{.rank = call.peer(head_of(node)), .use = use_of_link(call.rank, PathType::ToSwitches)}};
  TreeSeat seat;
  for (const Rank member : call.placement->members(node)) {
    if (const int gpu = static_cast<int>(member); gpu != call.rank)
      seat.children.push_back({.rank = call.peer(gpu), .use = use_of_link(gpu, PathType::FromSwitches)});
  }
  if (scheme != Scheme::NvlsTree) {
    if (call.nodes() > 1)
      attach_to_switches(call, route, uses_nvls(scheme) ? ChannelUse() : channels.use(PathType::Direct), seat);
    return seat;
  }
  const DoubleTreeSeat among_nodes(node, call.nodes(), channel_set >= heads);
  // Half of a head's channels serve each tree.
  const ChannelUse use{.half_channels = static_cast<std::uint8_t>(channels.count)};
  if (among_nodes.parent != DoubleTreeSeat::none)
    seat.parent = {.rank = call.peer(head_of(among_nodes.parent)), .use = use};
  for (const int child : among_nodes.children) {
    if (child != DoubleTreeSeat::none) seat.children.push_back({.rank = call.peer(head_of(child)), .use = use});
  }
  return seat;
}

TreeSeat seat_in(const Call& call, const Channels& channels, Scheme scheme, int channel_set) {
  if (has_heads(scheme)) return seat_in_star(call, channels, scheme, channel_set);
  return scheme == Scheme::Tree ? seat_in_tree(call, channels, channel_set)
                                : seat_in_collnet_chain(call, channels, channel_set);
}

}  // namespace

Steps tree_steps(Call call, Scheme scheme, GpuProtocol protocol) {
  const Channels channels(call, scheme, protocol);
  const Bytes chunk = chunk_of_tree(call, channels, scheme);
  const bool overlaps = !is_before_pxn(call) || protocol == GpuProtocol::LL128 || scheme != Scheme::Tree;
  const Passes passes = overlaps ? Passes::BothAtOnce : Passes::UpThenDown;
  co_yield launch(call, scheme, protocol);
  for (int channel_set = 0; channel_set < channels.channel_sets; ++channel_set)
    co_yield pipeline(call, channels, channel_set, seat_in(call, channels, scheme, channel_set), chunk, passes);
  co_yield step::join;
}

Cost tree_cost(const Shape& shape, Scheme scheme, GpuProtocol protocol) {
  const Channels channels(shape, scheme, protocol);
  const bool uses_sharp = shape.nodes() > 1 && scheme != Scheme::Tree && scheme != Scheme::NvlsTree;
  const int depth = (has_heads(scheme) ? 1 : shape.placement->most_ranks_per_node() - 1) +
                    (uses_sharp ? 1 : ceil_log2(shape.nodes()));
  const int copies = uses_sharp ? 1 : 2;
  const Bytes share = shape.bytes / std::min(channels.channel_sets, shape.nodes() == 1 ? 1 : channels.routes.distinct);
  return (messages(copies, share) +
          messages(2 * depth - copies, std::min(shape.bytes / channels.count, chunk_of_tree(shape, channels, scheme))))
      .as_bound();
}

}  // namespace collsim::nccl
