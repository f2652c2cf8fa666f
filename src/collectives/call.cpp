#include "collectives/call.hpp"

#include "core/error.hpp"

namespace collsim {

void Shape::use(const Communicator& ranks_of_call) {
  communicator = &ranks_of_call;
  placement = &ranks_of_call.placement();
  ranks = ranks_of_call.size();
}

bool Shape::is_empty() const {
  if (is_nonblocking && traits(collective).uneven && !traits(collective).reduces) return false;
  return total() == no_bytes && collective != Collective::Barrier && collective != Collective::Alltoallv &&
         !traits(collective).pattern;
}

Bytes Shape::input_size(int rank) const {
  using enum Collective;
  switch (collective) {
    case Barrier:
    case Bcast: return no_bytes;
    case Gather:
    case Gatherv:
    case Allgather:
    case Allgatherv: return blocks.size(rank);
    case Scatter:
    case Scatterv: return rank == root ? total() : no_bytes;
    case Alltoall:
    case Alltoallv: return sent_by(rank).total();
    default: return total();
  }
}

Bytes Shape::output_size(int rank) const {
  using enum Collective;
  switch (collective) {
    case Barrier: return no_bytes;
    case Reduce:
    case Gather:
    case Gatherv: return rank == root ? total() : no_bytes;
    case Scatter:
    case Scatterv:
    case ReduceScatter:
    case ReduceScatterBlock: return blocks.size(rank);
    case Alltoall:
    case Alltoallv: return received_by(rank).total();
    case Exscan: return rank == 0 ? no_bytes : bytes;
    case Exchange: return 2 * bytes;
    case Halo:
      return 6 * bytes +
             (grid != nullptr ? 12 * grid->edge.value_or(no_bytes) + 8 * grid->corner.value_or(no_bytes) : no_bytes);
    default: return total();
  }
}

Shape Shape::as(Collective other, Bytes size) const { return as(other, Blocks::equal(ranks, size)); }

Shape Shape::as(Collective other, Blocks layout) const {
  return {.collective = other,
          .ranks = ranks,
          .bytes = layout.total() / ranks,
          // A barrier may broadcast one byte, whatever the elements of the call beside it.
          .element = other == Collective::Barrier ? Bytes(1) : element,
          .most_rounds = most_rounds,
          .blocks = layout,
          .placement = placement,
          .library = library,
          .communicator = communicator};
}

Shape Shape::among(int group_size, int group_root) const {
  return {.collective = collective,
          .ranks = group_size,
          .bytes = bytes,
          .element = element,
          .root = group_root,
          .most_rounds = most_rounds,
          .blocks = Blocks::equal(group_size, bytes),
          .library = library};
}

Shape Shape::on(const Communicator& group, int group_root) const {
  Shape shape = among(group.size(), group_root);
  shape.use(group);
  return shape;
}

/// Where a group has few ranks on a node, the groups there take turns with the other nodes.
Shifts Call::shifts() const {
  constexpr int heaviest_message = 32;
  constexpr int fewest_messages = 16;
  if (thinning.shifts_per_node == 0 || !is_placed_by_blocks() || !has_equal_nodes() || !has_equal_blocks())
    return {rank, ranks};
  const int on_node = ranks / nodes();
  const auto weight_up_to = [&](int most) {
    const int whole = on_node * thinning.groups_per_node;
    int weight = std::clamp(most, 1, whole);
    while (whole % weight != 0 || (weight % on_node != 0 && on_node % weight != 0)) --weight;
    return weight;
  };
  int weight = weight_up_to(std::min(ranks / fewest_messages, heaviest_message));
  for (int finer = 1; finer < thinning.shifts_per_node; finer *= 2) weight = weight_up_to(weight / 2);
  const int bundles = std::max(1, weight / on_node);
  return {rank, ranks, weight / bundles, bundles, placement->location_of(Rank{0}).device % bundles};
}

Call Call::of(const Shape& shape, int rank) {
  Call call{shape};
  call.rank = rank;
  call.input = {.buffer = Buffer::Input, .size = shape.input_size(rank)};
  call.output = {.buffer = Buffer::Output, .size = shape.output_size(rank)};
  if (shape.communicator != nullptr) call.members = shape.communicator->members();
  return call;
}

Call Call::part(const Shape& shape, Region part_input, Region part_output) const {
  Call call = *this;
  static_cast<Shape&>(call) = shape;
  call.input = part_input;
  call.output = part_output;
  call.first_scratch += scratch_buffers;
  if (shape.communicator == nullptr || shape.communicator == communicator) return call;
  if (shape.communicator->parent() != communicator)
    throw InternalError("a part must run on its call's communicator, or on one that was split directly from that");
  call.rank = shape.communicator->rank_from_parent(rank);
  call.members = shape.communicator->members();
  return call;
}

}  // namespace collsim
