#pragma once

#include <array>
#include <optional>
#include <vector>
#include "core/units.hpp"

namespace collsim {

/// A Cartesian arrangement of ranks. The first dimension changes fastest.
struct ProcessGrid {
  static constexpr int most_dimensions = 3;

  std::vector<int> extents;
  bool is_periodic = true;
  /// What a halo exchange sends to a neighbour across an edge, and across a corner, if it sends to those.
  std::optional<Bytes> edge;
  std::optional<Bytes> corner;

  /// A step of -1, 0 or +1 along each dimension.
  using Offset = std::array<int, most_dimensions>;

  /// As near to a square or a cube as the rank count allows, the longest dimension first.
  [[nodiscard]] static ProcessGrid balanced(int ranks, int dimensions);
  /// `direction` is +1 or -1. Absent beyond the grid's end, and along a dimension of one rank.
  [[nodiscard]] std::optional<int> neighbor(int rank, Offset offset, int direction) const;
};

}  // namespace collsim
