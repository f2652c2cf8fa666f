#pragma once

#include "collectives/algorithm.hpp"

// Collectives through a buffer that the ranks of one node share, as MPICH's release-gather and MVAPICH have them. A
// rank copies data into a cell and raises a flag, and others read the cell at once. Nothing is matched.
namespace collsim::shared_memory {

[[nodiscard]] bool spans_nodes(const Shape& shape);
inline constexpr std::string_view spans_nodes_when = "the ranks are on several nodes";

/// The root copies each piece in, and all others copy it out together.
[[nodiscard]] Steps bcast(Call call);
[[nodiscard]] Cost bcast_cost(const Shape& shape);
/// Each parent in a tree of `tuning.radix` children reads and adds their cells, one after the other.
[[nodiscard]] Steps reduce(Call call);
[[nodiscard]] Cost reduce_cost(const Shape& shape);

}  // namespace collsim::shared_memory
