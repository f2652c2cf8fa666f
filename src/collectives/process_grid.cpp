#include "collectives/process_grid.hpp"

#include <algorithm>
#include <cmath>

namespace collsim {

ProcessGrid ProcessGrid::balanced(int ranks, int dimensions) {
  ProcessGrid grid;
  for (int left = dimensions; left > 0; --left) {
    int extent = std::max(1, static_cast<int>(std::pow(ranks, 1.0 / left) + 1e-6));
    while (ranks % extent != 0) --extent;
    grid.extents.push_back(extent);
    ranks /= extent;
  }
  std::ranges::sort(grid.extents, std::greater());
  return grid;
}

std::optional<int> ProcessGrid::neighbor(int rank, Offset offset, int direction) const {
  int other_rank = rank;
  for (int dimension = 0, stride = 1; const int extent : extents) {
    const int own = rank / stride % extent;
    const int wanted = own + direction * offset[dimension++];
    const int other = (wanted + extent) % extent;
    if (wanted != own && (other == own || (!is_periodic && other != wanted))) return std::nullopt;
    other_rank += (other - own) * stride;
    stride *= extent;
  }
  return other_rank;
}

}  // namespace collsim
