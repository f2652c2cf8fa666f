#include "collectives/call.hpp"

namespace collsim {

bool Shape::is_empty() const {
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
    default: return total();
  }
}

Shape Shape::as(Collective other, Bytes size) const { return as(other, Blocks::equal(ranks, size)); }

Shape Shape::as(Collective other, Blocks layout) const {
  return {.collective = other,
          .ranks = ranks,
          .bytes = layout.total() / ranks,
          .element = element,
          .most_rounds = most_rounds,
          .blocks = layout,
          .placement = placement,
          .library = library,
          .is_on_one_node = is_on_one_node};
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

Shape Shape::on_one_node(int group_size, int group_root) const {
  Shape shape = among(group_size, group_root);
  shape.is_on_one_node = true;
  return shape;
}

Call Call::of(const Shape& shape, int rank) {
  return {shape,
          rank,
          {Buffer::Input, no_bytes, shape.input_size(rank)},
          {Buffer::Output, no_bytes, shape.output_size(rank)}};
}

Call Call::part(const Shape& shape, Region part_input, Region part_output) const {
  return {shape, rank, part_input, part_output, members, first_scratch + scratch_buffers};
}

Call Call::part_on_node(const Shape& shape, Region part_input, Region part_output) const {
  Call call = part(shape, part_input, part_output);
  call.rank = placement->position_of(Rank{rank});
  call.members = node().data();
  call.is_on_one_node = true;
  return call;
}

Call Call::part_among_leaders(const Shape& shape, Region part_input, Region part_output) const {
  Call call = part(shape, part_input, part_output);
  call.rank = placement->group_of(Rank{rank});
  call.members = placement->leaders().data();
  return call;
}

}  // namespace collsim
