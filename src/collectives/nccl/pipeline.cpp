#include "collectives/nccl/schemes.hpp"

namespace collsim::nccl {
namespace {

using Neighbours = absl::InlinedVector<Neighbour, 3>;

/// Merging moves the time by that of a chunk or two, so it needs many.
constexpr std::int64_t least_chunks_merged = 128;

/// Where there are too many chunks to play, those in the middle become one, which every hop sends at the same time. The
/// chunks before it then take the time to fill the pipeline, and the last one the time to drain it.
class Chunks {
 public:
  Chunks(Bytes total, Bytes each, Bytes element, std::int64_t most)
      : all_(Blocks::filled(std::max<std::int64_t>(1, divide_up(total.value(), each.value())), total,
                            element * divide_up(each.value(), element.value()))),
        count_(all_.count() < least_chunks_merged ? all_.count()
                                                  : std::min(all_.count(), std::max<std::int64_t>(3, most))) {}

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] bool is_merged(std::int64_t chunk) const { return count_ < all_.count() && chunk == count_ / 2; }
  [[nodiscard]] Region of(Region buffer, std::int64_t chunk) const {
    const std::int64_t left_out = all_.count() - count_;
    return all_.of(buffer, chunk > count_ / 2 ? chunk + left_out : chunk, is_merged(chunk) ? left_out + 1 : 1);
  }

 private:
  Blocks all_;
  std::int64_t count_;
};

/// What a rank does with each chunk: it receives from some, adds that to its own data if it has any, and sends to
/// others.
struct Relay {
  Neighbours from;
  Neighbours to;
  std::optional<Region> own;
  Region result;
  Region scratch;
};

/// One copy serves all destinations. It comes before the sends if those must wait for it.
Step send_to(const Neighbours& to, std::size_t nth, Region data, bool is_merged) {
  ChannelUse use = to[nth].use;
  use.pace = is_merged ? Pace::MergedSlices : Pace::Slice;
  const bool copies_first = use.protocol == GpuProtocol::Simple && !is_merged;
  if (nth != (copies_first ? 0 : to.size() - 1)) use.half_channels = 0;
  return send_on_channel(data, to[nth].rank, use);
}

Steps relay_chunks(Relay relay, Chunks chunks) {
  const Region source = relay.own && relay.from.empty() ? *relay.own : relay.result;
  for (std::int64_t chunk = 0; chunk < chunks.count(); ++chunk) {
    const bool is_merged = chunks.is_merged(chunk);
    for (std::size_t nth = 0; is_merged && nth < relay.to.size(); ++nth)
      co_yield send_to(relay.to, nth, chunks.of(source, chunk), true);
    const Region result = chunks.of(relay.result, chunk);
    for (std::size_t nth = 0; nth < relay.from.size(); ++nth) {
      const Region arriving = relay.own ? relay.scratch.first(result.size) : result;
      co_yield step::receive(arriving, relay.from[nth].rank);
      if (!relay.own) continue;
      const Region so_far = nth == 0 ? chunks.of(*relay.own, chunk) : result;
      co_yield step::reduce(arriving, so_far, result);
    }
    for (std::size_t nth = 0; !is_merged && nth < relay.to.size(); ++nth)
      co_yield send_to(relay.to, nth, chunks.of(source, chunk), false);
  }
  co_yield step::wait_sends();
}

/// The channel's threads are divided between the two directions.
void halve_threads(Neighbours& neighbours) {
  for (Neighbour& neighbour : neighbours)
    neighbour.use.half_channels = static_cast<std::uint8_t>(divide_up<int>(neighbour.use.half_channels, 2));
}

}  // namespace

Steps pipeline(Call call, Channels channels, int channel_set, TreeSeat seat, Bytes chunk, Passes passes) {
  const auto share = [&](Region whole) { return channels.share(whole, channel_set, call.element); };
  const Region result = share(call.output.empty() ? call.scratch(1, call.bytes) : call.output);
  const bool is_one_way = passes == Passes::Up || passes == Passes::Down;
  const Chunks chunks(result.size, channels.of_channel_set(chunk), call.element,
                      channels.most_messages / (is_one_way ? 1 : 2));
  const Neighbours parent = seat.parent ? Neighbours{*seat.parent} : Neighbours();
  Relay up{.from = seat.children,
           .to = parent,
           .own = share(call.input),
           .result = result,
           .scratch = call.scratch(0, result.size)};
  Relay down{.from = parent, .to = seat.children, .result = result};
  if (passes != Passes::BothAtOnce) {
    Steps upward = passes != Passes::Down ? relay_chunks(up, chunks) : Steps();
    Steps downward = passes != Passes::Up ? relay_chunks(down, chunks) : Steps();
    co_yield on_channel_set(call, channel_set, one_after_the_other(std::move(upward), std::move(downward)));
  } else if (parent.empty()) {
    up.to = seat.children;
    co_yield on_channel_set(call, channel_set, relay_chunks(up, chunks));
  } else {
    halve_threads(up.to);
    halve_threads(down.to);
    co_yield on_channel_set(call, channel_set, relay_chunks(up, chunks));
    co_yield on_channel_set(call, channel_set, relay_chunks(down, chunks));
  }
}

}  // namespace collsim::nccl
