#include "collectives/common/sharp.hpp"

#include "platform/node/transport.hpp"

namespace collsim {
namespace sharp {
namespace {

using enum Medium;

/// An allreduce streams, so its result starts to come down while the data still goes up. With 16 pieces it reaches
/// about the 95% of the link's rate that Graham et al. measured (ISC 2020).
constexpr std::int64_t most_pieces = 16;
constexpr Bytes least_piece = 16 * KiB;

Blocks pieces_of(const Shape& shape) {
  const std::int64_t count = shape.collective == Collective::Allreduce ? shape.bytes / least_piece : 1;
  return Blocks::balanced(std::clamp<std::int64_t>(count, 1, most_pieces), shape.bytes, shape.element);
}

bool spreads(const Shape& shape) {
  return shape.collective == Collective::Bcast || shape.collective == Collective::Allreduce;
}

/// The root is the leader of its own node.
int leader_of(const Shape& shape, int node) {
  return node == shape.placement->group_of(Rank{shape.root}) ? shape.root
                                                             : static_cast<int>(shape.placement->leaders()[node]);
}

/// The root stands in for the switches; see Medium.
Steps as_switches(Call call, Region own_sum) {
  const bool reduces = traits(call.collective).reduces;
  const Blocks pieces = pieces_of(call);
  std::vector<Rank> others;
  for (int node = 0; node < call.nodes(); ++node) {
    if (leader_of(call, node) != call.root) others.push_back(call.peer(leader_of(call, node)));
  }
  const Region inboxes = call.scratch(1, call.bytes * std::ssize(others));
  const auto inbox = [&](std::int64_t other, std::int64_t piece) {
    return reduces ? pieces.of(inboxes.after(call.bytes * other), piece) : step::nothing;
  };
  for (std::int64_t piece = 0; piece < pieces.count(); ++piece) {
    for (std::int64_t other = 0; other < std::ssize(others); ++other)
      co_yield step::through(ToSwitches, step::post_receive(inbox(other, piece), others[other]));
  }
  for (std::int64_t piece = 0; piece < pieces.count(); ++piece) {
    const Region result = pieces.of(call.output, piece);
    for (std::int64_t other = 0; other < std::ssize(others); ++other) {
      co_yield step::through(ToSwitches, step::wait_receive());
      if (reduces)
        co_yield step::through(
            ToSwitches, step::reduce(inbox(other, piece), other == 0 ? pieces.of(own_sum, piece) : result, result));
    }
    for (const Rank other : others)
      co_yield step::through(FromSwitches, step::post_send(spreads(call) ? result : step::nothing, other));
  }
  co_yield step::through(FromSwitches, step::wait_sends());
}

Steps as_node(Call call, Region own_sum) {
  const Blocks pieces = pieces_of(call);
  const Rank switches = call.peer(call.root);
  for (std::int64_t piece = 0; piece < pieces.count(); ++piece) {
    const Region down = spreads(call) ? pieces.of(call.output, piece) : step::nothing;
    const Region up = traits(call.collective).reduces ? pieces.of(own_sum, piece) : step::nothing;
    co_yield step::through(FromSwitches, step::post_receive(down, switches));
    co_yield step::through(ToSwitches, step::post_send(up, switches));
  }
  co_yield step::through(FromSwitches, step::wait_all());
}

/// On that rank's node: what comes before the switches' part, and what after it.
Shape on_node(const Shape& shape, int rank, Collective collective, Bytes size) {
  const int leader = leader_of(shape, shape.placement->group_of(Rank{rank}));
  return shape.as(collective, size)
      .on(shape.communicator->split(Locality::Node, rank), shape.placement->position_of(Rank{leader}));
}

std::optional<Shape> before(const Shape& shape, int rank) {
  if (shape.collective == Collective::Bcast) return std::nullopt;
  return on_node(shape, rank, shape.collective == Collective::Barrier ? Collective::Barrier : Collective::Reduce,
                 shape.bytes);
}

std::optional<Shape> after(const Shape& shape, int rank) {
  if (shape.collective == Collective::Reduce) return std::nullopt;
  return on_node(shape, rank, Collective::Bcast, std::max(Bytes(1), shape.bytes));
}

Steps steps(Call call) {
  const Region node_sum = call.scratch(0, call.bytes);
  if (const std::optional<Shape> part = before(call, call.rank))
    co_yield perform(call.part(*part, call.input, node_sum));
  if (call.rank == call.root) {
    co_yield as_switches(call, node_sum);
  } else if (call.rank == leader_of(call, call.placement->group_of(Rank{call.rank}))) {
    co_yield as_node(call, node_sum);
  }
  if (const std::optional<Shape> part = after(call, call.rank))
    co_yield perform(call.part(*part, {}, spreads(call) ? call.output : call.scratch(0, part->bytes)));
}

Cost cost(const Shape& shape) {
  const Blocks pieces = pieces_of(shape);
  const Bytes last_down = shape.collective == Collective::Allreduce ? pieces.largest() : no_bytes;
  return messages(1, shape.bytes + last_down + envelope * (pieces.count() - 1))
      .exact_if(pieces.are_equal() && shape.nodes() == shape.ranks);
}

std::vector<Shape> parts(const Shape& shape) {
  const int rank = static_cast<int>(shape.placement->leaders()[shape.placement->largest_group()]);
  std::vector<Shape> all;
  for (const std::optional<Shape>& part : {before(shape, rank), after(shape, rank)}) {
    if (part) all.push_back(*part);
  }
  return all;
}

bool lacks_sharp(const Shape& shape) { return !shape.has_sharp(); }

}  // namespace
}  // namespace sharp

Algorithm sharp_algorithm(Collective collective, std::string_view fallback) {
  return {.name = "sharp",
          .offers = {{.collective = collective}},
          .formula = collective == Collective::Allreduce ? "α + nβ + nβ/s, and the parts on a node"
                     : collective == Collective::Barrier ? "α, and the parts on a node"
                                                         : "α + nβ, and the part on a node",
          .steps = sharp::steps,
          .cost = sharp::cost,
          .parts = sharp::parts,
          .too_small = sharp::lacks_sharp,
          .too_small_when = "fabric.sharp is off, the data reaches fabric.sharp_below, or there is only one node",
          .fallback = fallback};
}

}  // namespace collsim
