// Parallel aggregated trees. Each block of an allgather spreads along a binomial tree of its own, farthest peer first,
// so that most data goes to near ranks. A reduce-scatter is the reverse. What all trees send over one distance is
// played as one message, after the time that the kernel takes to work through its blocks.

#include <cmath>

#include "collectives/nccl/schemes.hpp"

namespace collsim::nccl {
namespace {

/// For each chunk of each block, by NCCL's own estimate.
constexpr Seconds time_per_chunk{2.8e-6};

/// The blocks that cross a distance are those whose owners are 0, 2, 4 and so on times that far behind the sender.
int blocks_over(int distance, int ranks) { return divide_up(ranks - distance, 2 * distance); }

Seconds time_per_block(const Shape& shape, const Channels& channels) {
  const std::int64_t least_chunks = traits(shape.collective).reduces ? 16 : 32;
  Bytes chunk = channels.slot();
  while (chunk * (channels.count * least_chunks) > shape.total() && chunk > 64 * KiB) chunk = chunk / 2;
  return time_per_chunk * std::ceil(shape.bytes.real() / chunk.real() / channels.count);
}

}  // namespace

Steps pat_steps(Call call) {
  const Channels channels(call, Scheme::Pat, GpuProtocol::Simple);
  ChannelUse use = channels.use(PathType::Direct);
  use.half_channels = static_cast<std::uint8_t>(2 * channels.count);
  use.pace = Pace::Streamed;
  const bool reduces = traits(call.collective).reduces;
  const Region all = reduces ? call.scratch(2, call.total()) : call.output;
  co_yield launch(call, Scheme::Pat, GpuProtocol::Simple);
  co_yield step::copy(call.input, reduces ? all : call.blocks.of(all, call.rank));
  const int levels = ceil_log2(call.ranks);
  for (int level = 0; level < levels; ++level) {
    const int distance = 1 << (reduces ? level : levels - 1 - level);
    const int count = blocks_over(distance, call.ranks);
    const auto blocks_from = [&](int behind) {
      return [&call, behind, distance](int nth) { return call.wrap(call.rank - behind - 2 * distance * nth); };
    };
    const Shuffle pack{.block = call.bytes, .count = count, .from = blocks_from(reduces ? distance : 0)};
    const Shuffle unpack{.block = call.bytes, .count = count, .to = blocks_from(reduces ? 0 : distance)};
    const Region leaving = call.scratch(0, call.bytes * count);
    const Region arriving = call.scratch(1, leaving.size);
    const int ahead = reduces ? -distance : distance;
    co_yield step::overhead(time_per_block(call, channels) * count);
    co_yield step::copy(all, leaving, pack);
    co_yield send_on_channel(leaving, call.peer(call.rank + ahead), use);
    co_yield step::receive(arriving, call.peer(call.rank - ahead));
    co_yield step::wait_sends();
    for (int nth = 0; reduces && nth < count; ++nth) {
      const Region sum = call.blocks.of(all, unpack.to(nth));
      co_yield step::reduce(call.blocks.of(arriving, nth), sum, sum);
    }
    if (!reduces) co_yield step::copy(arriving, all, unpack);
  }
  if (reduces) co_yield step::copy(call.blocks.of(all, call.rank), call.output);
}

Cost pat_cost(const Shape& shape) {
  Cost cost;
  for (int distance = 1; distance < shape.ranks; distance *= 2)
    cost = cost + messages(1, shape.bytes * blocks_over(distance, shape.ranks));
  return cost.as_bound();
}

}  // namespace collsim::nccl
