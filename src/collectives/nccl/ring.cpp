// Each channel works through its share in turns of one chunk for each rank. In a turn, chunks are summed round the
// ring, passed on round it, or both. A chunk goes in one or two slices, and each is passed on as soon as it has
// arrived.

#include <cmath>

#include "collectives/nccl/schemes.hpp"

namespace collsim::nccl {
namespace {

/// A merged ring takes up to two of its steps too long to start and to end, so it needs many.
constexpr std::int64_t least_merged_steps = 160;
/// Beyond this, latency no longer shows beside the data's time.
constexpr double most_repeats = 65535;
/// A send that is this far behind has long ended, and need not be kept.
constexpr int sends_kept = 8;

/// Of one channel.
constexpr Bytes least_slice = 32 * KiB;

struct RingPlan {
  RingPlan(const Shape& shape, GpuProtocol protocol)
      : channels(shape, Scheme::Ring, protocol),
        blocks(traits(shape.collective).blocked ? shape.blocks
                                                : Blocks::balanced(shape.ranks, shape.bytes, shape.element)),
        summing_steps(traits(shape.collective).reduces ? shape.ranks - 1 : 0),
        steps_per_turn(shape.collective == Collective::Allreduce ? 2 * (shape.ranks - 1) : shape.ranks - 1) {
    constexpr int slots_per_chunk = 4;
    const bool is_simple = protocol == GpuProtocol::Simple;
    const Bytes share = channels.share({.size = blocks.largest()}, 0, shape.element).size;
    turns = std::max<std::int64_t>(
        1,
        divide_up(share.value(), channels.of_channel_set(channels.slot() * (is_simple ? slots_per_chunk : 1)).value()));
    // Where every hop leaves a node, LL128's channels take turns on the cable, and so work as two slices do.
    const bool overlaps = is_simple || (protocol == GpuProtocol::LL128 && shape.nodes() == shape.ranks);
    slices = overlaps && share / turns > channels.of_channel_set(least_slice) ? 2 : 1;
  }

  [[nodiscard]] std::int64_t steps() const { return turns * steps_per_turn; }
  /// The first has half of the chunk, or more if that is small.
  [[nodiscard]] Blocks slices_of(Bytes chunk, Bytes element) const {
    const std::int64_t first =
        std::max(divide_up(chunk / element, std::int64_t{slices}), channels.of_channel_set(least_slice) / element);
    return Blocks::filled(slices, chunk, element * first);
  }

  Channels channels;
  Blocks blocks;
  int summing_steps;
  int steps_per_turn;
  std::int64_t turns = 1;
  int slices = 1;
};

/// One rank's place in the ring of a channel set.
struct RingSeat {
  RingSeat(const Call& call, const Channels& channels, int channel_set)
      : route(call, channels.routes, channel_set),
        position(route.position_in_ring(call.rank)),
        next(call.peer(route.rank_in_ring(position + 1))),
        previous(call.peer(route.rank_in_ring(position - 1))),
        use(channels.use(route.path_type_in())) {}

  Route route;
  int position;
  Rank next;
  Rank previous;
  ChannelUse use;
};

Region own_data(const Call& call, const RingPlan& plan, int block) {
  return plan.summing_steps > 0 ? plan.blocks.of(call.input, block) : call.input;
}

/// Where a block is kept after that step of a turn.
Region block_after(const Call& call, const RingPlan& plan, int block, int step) {
  if (step == 0) return own_data(call, plan, block);
  const bool scatters = traits(call.collective).blocked && plan.summing_steps > 0;
  if (scatters && step == plan.steps_per_turn) return call.output;
  return plan.blocks.of(scatters ? call.scratch(1, call.total()) : call.output, block);
}

Steps every_slice(Call call, RingPlan plan, int channel_set) {
  const RingSeat seat(call, plan.channels, channel_set);
  // A block's sum ends at its owner, and its copies start there.
  const int first = seat.position - (plan.summing_steps > 0 ? 1 : 0);
  for (std::int64_t turn = 0, sent = 0; turn < plan.turns; ++turn) {
    const auto slice_in = [&](Region block, int slice) {
      const Region share = plan.channels.share(block, channel_set, call.element);
      const Region chunk = Blocks::balanced(plan.turns, share.size, call.element).of(share, turn);
      return plan.slices_of(chunk.size, call.element).of(chunk, slice);
    };
    for (int step = 0; step <= plan.steps_per_turn; ++step) {
      const int block = seat.route.rank_in_ring((first - step) % call.ranks);
      const bool is_last = step == plan.steps_per_turn;
      const Region own = own_data(call, plan, block);
      const Region kept = block_after(call, plan, block, step);
      for (int slice = 0; slice < plan.slices; ++slice) {
        const Region data = slice_in(kept, slice);
        const bool adds = step <= plan.summing_steps;
        const Region arriving = adds ? call.scratch(0, data.size) : data;
        if (step > 0) co_yield step::receive(arriving, seat.previous);
        if (step > 0 && adds) co_yield step::reduce(arriving, slice_in(own, slice), data);
        if (is_last) continue;
        co_yield send_on_channel(data, seat.next, seat.use);
        if (++sent > sends_kept) co_yield step::wait_send();
      }
    }
  }
  co_yield step::wait_sends();
}

/// For the time alone. A ring with a kth of the steps, each with k times the data and latency, takes as long.
Steps merged_steps(Call call, RingPlan plan, int channel_set, std::int64_t steps) {
  RingSeat seat(call, plan.channels, channel_set);
  const double repeats = static_cast<double>(plan.steps()) / static_cast<double>(steps);
  const Blocks slices =
      plan.slices_of(call.total() / (std::int64_t{call.ranks} * plan.channels.channel_sets * plan.turns), Bytes(1));
  const auto data = [&](std::int64_t message) {
    return Region{.size = Bytes(std::llround(slices.size((message + plan.slices) % plan.slices).real() * repeats))};
  };
  seat.use.repeats = static_cast<std::uint16_t>(std::min(most_repeats, std::round(repeats)));
  for (std::int64_t message = -plan.slices; message < steps * plan.slices; ++message) {
    if (message >= 0) co_yield step::receive(data(message), seat.previous);
    if (message + plan.slices >= steps * plan.slices) continue;
    co_yield send_on_channel(data(message), seat.next, seat.use);
    if (message >= sends_kept) co_yield step::wait_send();
  }
  co_yield step::wait_sends();
}

Steps ring_of(const Call& call, const RingPlan& plan, int channel_set) {
  const std::int64_t repeats = plan.steps() / std::max(least_merged_steps, plan.channels.most_messages / plan.slices);
  if (repeats <= 1) return every_slice(call, plan, channel_set);
  return merged_steps(call, plan, channel_set, (plan.steps() + repeats / 2) / repeats);
}

}  // namespace

Steps ring_steps(Call call, GpuProtocol protocol) {
  const RingPlan plan(call, protocol);
  co_yield launch(call, Scheme::Ring, protocol);
  for (int channel_set = 0; channel_set < plan.channels.channel_sets; ++channel_set)
    co_yield on_channel_set(call, channel_set, ring_of(call, plan, channel_set));
  if (plan.summing_steps == 0) co_yield step::copy(call.input, plan.blocks.of(call.output, call.rank));
  co_yield step::join;
}

Cost ring_cost(const Shape& shape, GpuProtocol protocol) {
  const RingPlan plan(shape, protocol);
  return messages(plan.steps_per_turn, plan.blocks.largest() / plan.channels.channel_sets).as_bound();
}

}  // namespace collsim::nccl
