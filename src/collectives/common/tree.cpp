#include "collectives/common/tree.hpp"

#include <algorithm>

#include "collectives/algorithm.hpp"

namespace collsim {

TreePlace chain_place(int rank, int ranks, int chains) {
  chains = std::min(chains, ranks - 1);
  const int shorter = (ranks - 1) / chains;
  const int longer_chains = (ranks - 1) % chains;
  TreePlace place;
  if (rank == 0) {
    for (int chain = 0; chain < chains; ++chain)
      place.children.push_back(1 + chain * shorter + std::min(chain, longer_chains));
    return place;
  }
  const int in_longer = longer_chains * (shorter + 1);
  const auto is_head = [&](int other) {
    return other - 1 < in_longer ? (other - 1) % (shorter + 1) == 0 : (other - 1 - in_longer) % shorter == 0;
  };
  place.parent = is_head(rank) ? 0 : rank - 1;
  if (!is_head(rank + 1)) place.children.push_back(rank + 1);
  return place;
}

TreePlace binary_place(int rank, int ranks) {
  const int width = floor_power_of_two(rank + 1);
  TreePlace place;
  if (rank > 0) place.parent = width / 2 - 1 + (rank + 1 - width) % (width / 2);
  for (const int child : {rank + width, rank + 2 * width}) {
    if (child < ranks) place.children.push_back(child);
  }
  return place;
}

TreePlace doubling_place(int rank, int ranks) {
  const int highest_bit = rank == 0 ? 0 : floor_power_of_two(rank);
  TreePlace place;
  if (rank > 0) place.parent = rank - highest_bit;
  for (int bit = std::max(1, 2 * highest_bit); rank + bit < ranks; bit *= 2) place.children.push_back(rank + bit);
  return place;
}

TreePlace knomial_place(int rank, int ranks, int radix) {
  std::int64_t width = 1;
  while (width < ranks && rank % (width * radix) == 0) width *= radix;
  TreePlace place;
  if (rank > 0) place.parent = static_cast<int>(rank - rank % (width * radix));
  for (; width > 1; width /= radix) {
    const std::int64_t end = std::min<std::int64_t>(rank + width, ranks);
    for (std::int64_t child = rank + width / radix; child < end; child += width / radix) {
      place.children.push_back(static_cast<int>(child));
    }
  }
  return place;
}

TreePlace binomial_place(int rank, int ranks) {
  TreePlace place = knomial_place(rank, ranks, 2);
  std::ranges::reverse(place.children);
  return place;
}

int binomial_subtree(int rank, int ranks) { return rank == 0 ? ranks : std::min(rank & -rank, ranks - rank); }

}  // namespace collsim
