#pragma once

#include "collectives/algorithm.hpp"
#include "collectives/common/tree.hpp"

namespace collsim {

/// `size` bytes in segments of the shape's segment size, rounded to whole elements. The last may be shorter.
[[nodiscard]] Blocks segments_of(const Shape& shape, Bytes size);

/// Passes each segment of `data` from the parent to all children, while the next is being received.
[[nodiscard]] Steps bcast_down_tree(Call call, TreePlace place, Region data);
/// Adds each child's segment to the left of the rank's own and passes the sum up, while the next is being received.
[[nodiscard]] Steps reduce_up_tree(Call call, TreePlace place);

/// The cost of such a tree: the first segment takes `rounds` messages to get through, and each further one adds the
/// `fanout` of the busiest rank. Reductions are included for a collective that has them.
[[nodiscard]] Cost pipelined_cost(const Shape& shape, Bytes size, int rounds, int fanout);
[[nodiscard]] Cost chain_cost(const Shape& shape, int chains);
[[nodiscard]] Cost binary_tree_cost(const Shape& shape, Bytes size);
[[nodiscard]] Cost binomial_tree_cost(const Shape& shape);
[[nodiscard]] Cost knomial_tree_cost(const Shape& shape);

}  // namespace collsim
