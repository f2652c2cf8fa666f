#include "programs/operation.hpp"

#include "core/error.hpp"
#include "core/quantity.hpp"

namespace collsim {

std::string Operation::title() const {
  const CollectiveTraits& kind = traits(collective);
  if (blocking_form(collective) == Collective::Barrier) return std::string(kind.title);
  const bool has_block_for_each =
      blocking_form(collective) == Collective::Alltoall || blocking_form(collective) == Collective::Alltoallv;
  return fmt::format("{} of {}{}", kind.title, format_size(bytes),
                     !kind.blocked        ? ""
                     : bytes_are_vector   ? " in all"
                     : has_block_for_each ? " per peer"
                                          : " per rank");
}

Shape Operation::shape(const Communicator& communicator, const Library& library) const {
  constexpr Bytes float_size{4};
  const int ranks = communicator.size();
  const CollectiveTraits& kind = traits(collective);
  if (is_nonblocking(collective) && library.is_nccl()) {
    throw InputError("NCCL has no {}. To overlap its {} with computation, give that step of a workload a 'start'",
                     kind.name, traits(blocking_form(collective)).name);
  }
  const bool is_vector = bytes_are_vector && (blocking_form(collective) == Collective::ReduceScatter ||
                                              (kind.blocked && library.is_nccl()));
  const Bytes most = kind.blocked && !is_vector ? max_size / ranks : max_size;
  if (bytes > most) {
    throw InputError("{} of {} on {} ranks is past the limit of {} in one buffer; lower --sizes", kind.name,
                     format_size(bytes), ranks, format_size(max_size));
  }
  Shape shape{.collective = blocking_form(collective),
              .is_nonblocking = is_nonblocking(collective),
              .is_in_place = is_in_place,
              .bytes = bytes,
              .element = element,
              .root = kind.rooted ? root : 0,
              .library = &library,
              .grid = grid.get()};
  shape.use(communicator);
  if (element == no_bytes) {
    const bool in_floats = counts ? counts->are_multiples_of(float_size) : bytes.value() % float_size.value() == 0;
    shape.element = kind.reduces && in_floats ? float_size : Bytes(1);
  }
  if (counts) {
    shape.blocks = counts->sent_by(0);
    if (shape.collective == Collective::Alltoallv) shape.counts = counts.get();
  } else if (is_vector && library.is_nccl()) {
    // nccl-tests rounds a block down to 16 bytes. Older releases printed sizes that divide exactly, with any block.
    const Bytes unit = bytes.value() % (ranks * shape.element.value()) == 0 ? shape.element : Bytes(16);
    shape.bytes = unit * (bytes / ranks / unit);
    shape.blocks = Blocks::equal(ranks, shape.bytes);
  } else if (is_vector) {
    shape.blocks = Blocks::balanced(ranks, bytes, shape.element);
    shape.bytes = bytes / ranks;
  } else if (kind.blocked) {
    shape.blocks = Blocks::equal(ranks, bytes);
  }
  return shape;
}

std::shared_ptr<const Counts> read_counts(const Setting& setting, const std::vector<Collective>& collectives) {
  const bool is_square = setting.items().front()->kind == Setting::Kind::List;
  Counts::Rows rows;
  for (const Setting* row : is_square ? setting.items() : std::vector{&setting}) {
    rows.emplace_back();
    for (const Setting& size : listed(row)) rows.back().push_back(size.as(parse_size));
  }
  std::shared_ptr<const Counts> counts = setting.blame([&] { return std::make_shared<const Counts>(std::move(rows)); });
  for (const Collective collective : collectives) {
    if (!traits(collective).uneven)
      setting.fail(
          fmt::format("{} has equal blocks; counts are for the v forms and reduce_scatter", traits(collective).name));
    if (counts->rows().size() > 1 && blocking_form(collective) != Collective::Alltoallv)
      setting.fail("only alltoallv takes a row for each sender");
  }
  return counts;
}

}  // namespace collsim
