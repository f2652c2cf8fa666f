#include "collectives/common/shared_memory.hpp"

#include "platform/node/transport.hpp"

namespace collsim::shared_memory {
namespace {

// MPICH's defaults: MPIR_CVAR_BCAST_INTRANODE_BUFFER_TOTAL_SIZE and MPIR_CVAR_BCAST_INTRANODE_NUM_CELLS.
constexpr Bytes cell_size = 8 * KiB;
constexpr int cells = 4;
/// Large data is played in larger pieces than the cells hold. That costs a pipeline about 3% for each stage.
constexpr std::int64_t most_pieces = 32;

Blocks pieces_of(const Shape& shape) {
  const std::int64_t count =
      std::min({divide_up(shape.bytes.value(), cell_size.value()), most_pieces, shape.elements()});
  return Blocks::balanced(count, shape.bytes, shape.element);
}

Step shared(const Step& step) { return step::through(Medium::SharedMemory, step); }

}  // namespace

bool spans_nodes(const Shape& shape) { return shape.nodes() > 1; }

Steps bcast(Call call) {
  const Blocks pieces = pieces_of(call);
  if (call.rank != call.root) {
    for (std::int64_t piece = 0; piece < pieces.count(); ++piece)
      co_yield shared(step::post_receive(pieces.of(call.output, piece), call.peer(call.root)));
    co_yield shared(step::wait_all());
    co_return;
  }
  const Region buffer = call.scratch(0, call.bytes);
  for (std::int64_t piece = 0; piece < pieces.count(); ++piece) {
    for (int reader = 1; piece >= cells && reader < call.ranks; ++reader) co_yield shared(step::wait_send());
    co_yield step::copy(pieces.of(call.output, piece), pieces.of(buffer, piece));
    for (int reader = 1; reader < call.ranks; ++reader)
      co_yield shared(step::post_send(pieces.of(buffer, piece), call.peer_from_root(reader)));
  }
  co_yield shared(step::wait_sends());
}

Cost bcast_cost(const Shape& shape) {
  const Blocks pieces = pieces_of(shape);
  return messages(1, pieces.largest() + shape.bytes + envelope * (pieces.count() - 1)).as_bound();
}

Steps reduce(Call call) {
  const Blocks pieces = pieces_of(call);
  const int place = call.from_root();
  const std::int64_t first_child = std::int64_t{place} * call.tuning.radix + 1;
  const std::int64_t children_end = std::min<std::int64_t>(first_child + call.tuning.radix, call.ranks);
  const Region sum = place == 0 ? call.output : call.scratch(0, call.bytes);
  for (std::int64_t piece = 0; piece < pieces.count(); ++piece) {
    const Region cell = pieces.of(sum, piece);
    const Region theirs = call.scratch(1, cell.size);
    if (place > 0 && piece >= cells) co_yield shared(step::wait_send());
    co_yield step::copy(pieces.of(call.input, piece), cell);
    for (std::int64_t child = first_child; child < children_end; ++child) {
      co_yield shared(step::receive(theirs, call.peer_from_root(static_cast<int>(child))));
      co_yield step::reduce(theirs, cell, cell);
    }
    if (place > 0) co_yield shared(step::post_send(cell, call.peer_from_root((place - 1) / call.tuning.radix)));
  }
  co_yield shared(step::wait_sends());
}

Cost reduce_cost(const Shape& shape) {
  const Blocks pieces = pieces_of(shape);
  int depth = 0;
  for (int last = shape.ranks - 1; last > 0; last = (last - 1) / shape.tuning.radix) ++depth;
  // A copy into a cell counts as the transfer of a message.
  const std::int64_t turns = depth + pieces.count() - 1;
  return (reduced_messages(turns * std::min(shape.tuning.radix, shape.ranks - 1), pieces.largest()) +
          messages(1, pieces.largest() * pieces.count()))
      .as_bound();
}

}  // namespace collsim::shared_memory
