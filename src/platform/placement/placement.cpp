#include "platform/placement/placement.hpp"

#include <algorithm>
#include <utility>

namespace collsim {
namespace {

Partition group_locations(const std::vector<Location>& locations, Locality locality) {
  std::vector<std::int64_t> colours(locations.size());
  std::ranges::transform(locations, colours.begin(),
                         [locality](const Location& location) { return location.part(locality); });
  return Partition(colours);
}

std::vector<Location> plain_locations(const std::vector<NodeId>& nodes) {
  std::vector<Location> locations(nodes.size());
  std::ranges::transform(nodes, locations.begin(), [](NodeId node) {
    return Location{.parts = {static_cast<int>(node), static_cast<int>(node)}, .host = node};
  });
  return locations;
}

}  // namespace

Placement::Placement(std::vector<Location> locations, Bytes sharp_below, std::shared_ptr<const GpuNodes> gpus)
    : Partition(group_locations(locations, Locality::Node)),
      locations_(std::move(locations)),
      sharp_below_(sharp_below),
      gpus_(std::move(gpus)) {}

Placement::Placement(const std::vector<NodeId>& nodes) : Placement(plain_locations(nodes)) {}

Placement Placement::block(int ranks, int ranks_per_node) {
  std::vector<NodeId> nodes(ranks);
  for (int rank = 0; rank < ranks; ++rank) nodes[rank] = static_cast<NodeId>(rank / ranks_per_node);
  return Placement(nodes);
}

Partition Placement::groups_by(Locality locality) const { return group_locations(locations_, locality); }

}  // namespace collsim
