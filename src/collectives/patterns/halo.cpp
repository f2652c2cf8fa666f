// Every rank of a grid exchanges one face with each of its two neighbours along each dimension, all at once. It
// may also exchange edges and corners, with up to 26 neighbours in all.

#include "collectives/algorithm.hpp"

namespace collsim::algorithms::patterns_halo {
namespace {

ProcessGrid grid_of(const Shape& shape) {
  return shape.grid != nullptr ? *shape.grid : ProcessGrid::balanced(shape.ranks, ProcessGrid::most_dimensions);
}

struct Boundary {
  ProcessGrid::Offset offset;
  Bytes size;
};

/// The faces come first.
std::vector<Boundary> boundaries_of(const ProcessGrid& grid, Bytes face) {
  const int dimensions = static_cast<int>(grid.extents.size());
  std::vector<Boundary> all;
  for (int dimension = 0; dimension < dimensions; ++dimension) {
    for (const int direction : {1, -1})
      all.emplace_back(Boundary{.offset = {}, .size = face}).offset[dimension] = direction;
  }
  for (int code = 0; code < (dimensions == 3 ? 27 : 9) && dimensions > 1; ++code) {
    const ProcessGrid::Offset offset{code % 3 - 1, code / 3 % 3 - 1, dimensions == 3 ? code / 9 - 1 : 0};
    const std::ptrdiff_t steps_taken = std::ssize(offset) - std::ranges::count(offset, 0);
    const std::optional<Bytes> size = steps_taken == dimensions ? grid.corner : grid.edge;
    if (steps_taken > 1 && size) all.push_back({offset, *size});
  }
  return all;
}

Steps steps(Call call) {
  const ProcessGrid grid = grid_of(call);
  const std::vector<Boundary> boundaries = boundaries_of(grid, call.bytes);
  for (Bytes start; const Boundary& boundary : boundaries) {
    if (const std::optional<int> from = grid.neighbor(call.rank, boundary.offset, -1))
      co_yield step::post_receive(call.output.part(start, boundary.size), call.peer(*from));
    start += boundary.size;
  }
  for (const Boundary& boundary : boundaries) {
    if (const std::optional<int> to = grid.neighbor(call.rank, boundary.offset, 1))
      co_yield step::post_send(call.input.first(boundary.size), call.peer(*to));
  }
  co_yield step::wait_all();
}

Cost cost(const Shape& shape) {
  ProcessGrid grid = grid_of(shape);
  const bool is_periodic = std::exchange(grid.is_periodic, true);
  Cost sum;
  for (const Boundary& boundary : boundaries_of(grid, shape.bytes)) {
    if (grid.neighbor(0, boundary.offset, 1)) sum = sum + messages(1, boundary.size);
  }
  return sum.exact_if(is_periodic);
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
