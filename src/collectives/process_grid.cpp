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

std::optional<int> ProcessGrid::neighbor(int rank, int dimension, int direction) const {
  int stride = 1;
  for (int earlier = 0; earlier < dimension; ++earlier) stride *= extents[earlier];
  const int extent = extents[dimension];
  const int own = rank / stride % extent;
  const int other = (own + direction + extent) % extent;
  if (other == own || (!is_periodic && other != own + direction)) return std::nullopt;
  return rank + (other - own) * stride;
}

}  // namespace collsim
