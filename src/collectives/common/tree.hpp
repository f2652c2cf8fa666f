#pragma once

#include <vector>

namespace collsim {

/// One rank's place in a tree whose ranks are counted from its root.
struct TreePlace {
  /// Negative at the root.
  int parent = -1;
  /// In the order in which the rank talks to them.
  std::vector<int> children;
};

/// The root heads `chains` runs of consecutive ranks; the longer runs come first.
[[nodiscard]] TreePlace chain_place(int rank, int ranks, int chains);
/// A complete binary tree in which the odd ranks are under rank 1 and the even ones under rank 2.
[[nodiscard]] TreePlace binary_place(int rank, int ranks);
/// A binomial tree that doubles the range of ranks that it has reached: a rank's parent is itself less its highest bit.
[[nodiscard]] TreePlace doubling_place(int rank, int ranks);
/// A k-nomial tree whose subtrees are runs of consecutive ranks, the widest and farthest first.
[[nodiscard]] TreePlace knomial_place(int rank, int ranks, int radix);
/// The same for k = 2, the nearest first: a rank's parent is itself less its lowest bit.
[[nodiscard]] TreePlace binomial_place(int rank, int ranks);
/// The ranks in the subtree of `rank` in that binomial tree, itself included.
[[nodiscard]] int binomial_subtree(int rank, int ranks);

}  // namespace collsim
