#pragma once

#include "collectives/choice.hpp"

// For algorithms in two levels. The leaders here are the ranks with the root's position on their nodes.
namespace collsim::by_node {

/// Then some nodes may have no such rank.
[[nodiscard]] inline bool has_unequal_nodes(const Shape& shape) { return !shape.has_equal_nodes(); }
inline constexpr std::string_view unequal_nodes = "nodes differ in their numbers of ranks";

[[nodiscard]] inline bool is_leader(const Call& call) {
  return call.placement->position_of(Rank{call.rank}) == call.placement->position_of(Rank{call.root});
}

[[nodiscard]] inline Shape on_node(const Shape& shape, int rank) {
  return shape.on(shape.communicator->split(Locality::Node, rank), shape.placement->position_of(Rank{shape.root}));
}

[[nodiscard]] inline Shape on_root_node(const Shape& shape) { return on_node(shape, shape.root); }

/// For algorithms that are led by the lowest rank of each node instead. That of the root's node is the root.
[[nodiscard]] inline Shape among_lowest_ranks(const Shape& shape) {
  return shape.on(shape.communicator->leaders(Locality::Node), shape.placement->group_of(Rank{shape.root}));
}

/// With the blocks of a whole node as one.
[[nodiscard]] inline Shape among_leaders(const Shape& shape) {
  return shape.as(shape.collective, shape.bytes * shape.placement->most_ranks_per_node())
      .on(shape.communicator->across(Locality::Node, shape.root), shape.placement->group_of(Rank{shape.root}));
}

/// For a Shuffle: where a rank's block is when the blocks are ordered by node.
[[nodiscard]] inline std::function<int(int)> places(const Partition& nodes) {
  return [&nodes](int rank) { return nodes.place_by_group(Rank{rank}); };
}

}  // namespace collsim::by_node
