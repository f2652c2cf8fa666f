// A group of sends and receives: an all-to-all, or a send to the next rank. Its rounds are dealt to the channels, each
// of which has several in flight. In a round a rank sends a number of nodes and of GPUs ahead, and receives from as far
// back.

#include <cmath>
#include "collectives/nccl/schemes.hpp"

namespace collsim::nccl {
namespace {

constexpr std::int64_t rounds_in_flight = 8;
/// One block of this size hides the latency, so it is played alone.
constexpr Bytes large_block = 256 * KiB;

/// NCCL gives a peer on another node a channel for each so many GB/s of the adapter.
constexpr double network_rate_per_channel = 14;

/// A peer starts with its share of the channels. A large message doubles that, while each has many chunks to move.
int channels_per_peer(const Shape& shape, const Routes& routes, int channels) {
  const bool is_inside = shape.nodes() == 1;
  int most = channels;
  if (!is_inside) {
    const double adapter = routes.count * routes.rate / routes.distinct;
    most = static_cast<int>(
        std::bit_ceil(static_cast<unsigned>(std::ceil(std::max(2.0, adapter / network_rate_per_channel)))));
    while (most > 1 && most * divide_up<std::int64_t>(shape.ranks, rounds_in_flight) > channels) most /= 2;
  }
  int used = most;
  while (used > 1 && std::int64_t{used} * shape.ranks > channels) used /= 2;
  const Bytes chunk = chunk_of_sends(is_inside);
  used = static_cast<int>(
      std::clamp<std::int64_t>(divide_up(shape.bytes.value(), chunk.value() / (is_inside ? 8 : 2)), 1, used));
  while (shape.bytes > chunk * (std::int64_t{is_inside ? 32 : 1} * used) && 2 * used <= most) used *= 2;
  return used;
}

struct PeerPlan {
  explicit PeerPlan(const Shape& shape) {
    const Routes routes = routes_of(shape);
    const int channels = static_cast<int>(std::bit_ceil(static_cast<unsigned>(routes.channels)));
    per_peer = channels_per_peer(shape, routes, channels);
    channel_sets = channels / per_peer;
    rounds = traits(shape.collective).blocked ? shape.ranks - 1 : 1;
    batch = shape.nodes() == 1
                ? rounds
                : std::clamp<std::int64_t>(large_block / std::max(Bytes(1), shape.bytes), 1, rounds_in_flight);
  }

  int per_peer = 1;
  int channel_sets = 1;
  int rounds = 1;
  std::int64_t batch = 1;
};

int rank_ahead(const Call& call, int round, int direction) {
  const Placement& placement = *call.placement;
  if (!traits(call.collective).blocked || !placement.has_equal_groups())
    return call.wrap(call.rank + direction * round);
  const int gpus = placement.most_ranks_per_node();
  const int node = (placement.group_of(Rank{call.rank}) + call.nodes() + direction * (round / gpus)) % call.nodes();
  return static_cast<int>(
      placement.members(node)[(placement.position_of(Rank{call.rank}) + gpus + direction * (round % gpus)) % gpus]);
}

Step send_block(const Call& call, const PeerPlan& plan, int to, bool uses_pxn) {
  constexpr Bytes most_for_ll = 16 * KiB;
  const Region block = traits(call.collective).blocked ? call.sent_by(call.rank).of(call.input, to) : call.input;
  const bool is_inside = call.placement->locality(Rank{call.rank}, Rank{to}) <= Locality::Node;
  Step send = send_on_channel(
      block, call.peer(to),
      {.half_channels = static_cast<std::uint8_t>(2 * plan.per_peer),
       .warps = 16,
       .protocol = is_inside && block.size <= most_for_ll * plan.per_peer ? GpuProtocol::LL : GpuProtocol::Simple,
       .path_type = uses_pxn ? PathType::Relayed : PathType::Direct,
       .pace = Pace::Send});
  send.synchronous = true;
  return send;
}

Steps rounds_of_channel_set(Call call, PeerPlan plan, int channel_set, bool uses_pxn) {
  std::int64_t posted = 0;
  for (int nth = 0; const int round : call.rounds(plan.rounds)) {
    if (nth++ % plan.channel_sets != channel_set) continue;
    const int from = rank_ahead(call, round, -1);
    const Region block =
        traits(call.collective).blocked ? call.received_by(call.rank).of(call.output, from) : call.output;
    co_yield step::post_receive(block, call.peer(from));
    co_yield send_block(call, plan, rank_ahead(call, round, 1), uses_pxn);
    if (++posted % plan.batch == 0) co_yield step::wait_all();
  }
  co_yield step::wait_all();
}

}  // namespace

Steps point_to_point_steps(Call call, bool uses_pxn) {
  const PeerPlan plan(call);
  co_yield launch(call, Scheme::PointToPoint, GpuProtocol::LL);
  for (int channel_set = 0; channel_set < std::min(plan.channel_sets, plan.rounds); ++channel_set)
    co_yield on_channel_set(call, channel_set, rounds_of_channel_set(call, plan, channel_set, uses_pxn));
  if (traits(call.collective).blocked)
    co_yield step::copy(call.sent_by(call.rank).of(call.input, call.rank),
                        call.received_by(call.rank).of(call.output, call.rank));
  co_yield step::join;
}

Step single_send(const Call& call, int to) { return send_block(call, PeerPlan(call), to, false); }

Cost point_to_point_cost(const Shape& shape) { return messages(PeerPlan(shape).rounds, shape.bytes).as_bound(); }

}  // namespace collsim::nccl
