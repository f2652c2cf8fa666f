// Every rank of a grid exchanges one face with each of its two neighbours along each dimension, all at once.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::patterns_halo {
namespace {

ProcessGrid grid_of(const Shape& shape) {
  return shape.grid != nullptr ? *shape.grid : ProcessGrid::balanced(shape.ranks, ProcessGrid::most_dimensions);
}

Steps steps(Call call) {
  const ProcessGrid grid = grid_of(call);
  const int faces = 2 * static_cast<int>(grid.extents.size());
  for (int face = 0; face < faces; ++face) {
    if (const std::optional<int> from = grid.neighbor(call.rank, face / 2, 2 * (face % 2) - 1))
      co_yield step::post_receive(call.output.part(call.bytes * face, call.bytes), call.peer(*from));
  }
  for (int face = 0; face < faces; ++face) {
    if (const std::optional<int> to = grid.neighbor(call.rank, face / 2, 1 - 2 * (face % 2)))
      co_yield step::post_send(call.input, call.peer(*to));
  }
  co_yield step::wait_all();
}

Cost cost(const Shape& shape) {
  const ProcessGrid grid = grid_of(shape);
  const std::int64_t dimensions = std::ssize(grid.extents) - std::ranges::count(grid.extents, 1);
  return messages(2 * dimensions, shape.bytes).exact_if(grid.is_periodic);
}

}  // namespace

Algorithm describe() {
  return {.name = "faces",
          .offers = {{.collective = Collective::Halo}},
          .formula = "2(α + nβ) for each dimension",
          .steps = steps,
          .cost = cost};
}

}  // namespace collsim::algorithms::patterns_halo
