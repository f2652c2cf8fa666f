#pragma once

#include <optional>
#include <vector>

namespace collsim {

/// A Cartesian arrangement of ranks. The first dimension changes fastest.
struct ProcessGrid {
  static constexpr int most_dimensions = 3;

  std::vector<int> extents;
  bool is_periodic = true;

  /// As near to a square or a cube as the rank count allows, the longest dimension first.
  [[nodiscard]] static ProcessGrid balanced(int ranks, int dimensions);
  /// One step along a dimension, in the direction +1 or -1. Absent beyond an edge, and for the rank itself.
  [[nodiscard]] std::optional<int> neighbor(int rank, int dimension, int direction) const;
};

}  // namespace collsim
