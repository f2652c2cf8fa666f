#include "platform/network.hpp"

#include "platform/fat_tree.hpp"

namespace collsim {

std::shared_ptr<const Network> build_network(const FabricSpec& spec, int nodes) {
  FabricSpec tree = spec;
  // A single switch is a tree whose one leaf holds every node.
  if (spec.topology == Topology::SingleSwitch) tree.splits = {{nodes, 0}};
  return std::make_shared<const Network>(build_fat_tree(tree, nodes));
}

}  // namespace collsim
