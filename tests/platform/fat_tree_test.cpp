#include <rapidcheck.h>
#include <boost/graph/connected_components.hpp>
#include <set>

#include "platform/network.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::shared_ptr<const Network> tree(int nodes, int radix, PortSplit leaves) {
  return build_network({.radix = radix, .splits = {leaves}, .link_rate = Rate(1e9)}, nodes);
}

/// The most flows on one link when every node sends to the one `shift` further on.
int worst_shift_load(const Network& network, int shift) {
  std::map<LinkId, int> loads;
  int worst = 0;
  const int nodes = network.fabric.node_count();
  for (int node = 0; node < nodes; ++node) {
    for (const LinkId link : network.routing->route(NodeId{node}, NodeId{(node + shift) % nodes}))
      worst = std::max(worst, ++loads[link]);
  }
  return worst;
}

TEST(FatTree, HasTheTextbookSizes) {
  // With radix k, two levels hold k^2/2 nodes on 3k/2 switches, and three hold k^3/4 on 5k^2/4.
  EXPECT_EQ(tree(648, 36, {18, 18})->fabric.switch_count(), 54);
  EXPECT_EQ(tree(648, 36, {18, 18})->levels, 2);
  EXPECT_EQ(tree(649, 36, {18, 18})->levels, 3);
  EXPECT_EQ(tree(128, 8, {4, 4})->fabric.switch_count(), 80);
  EXPECT_EQ(tree(128, 8, {4, 4})->fabric.cable_count(), 3 * 128);
  EXPECT_EQ(tree(18, 36, {18, 18})->levels, 1);
}

TEST(FatTree, FewLeavesGetParallelCables) {
  // 64 nodes need 4 leaves of 18 uplinks: 72 cables, which fill two 36-port spines.
  EXPECT_EQ(tree(64, 36, {18, 18})->fabric.switch_count(), 4 + 2);
  EXPECT_EQ(tree(64, 36, {18, 18})->fabric.cable_count(), 64 + 72);
}

TEST(FatTree, ShiftsDoNotCollideOnAFullTree) {
  // The defining property of d-mod-k.
  for (const auto& network : {tree(80, 36, {16, 16}), tree(128, 8, {4, 4})}) {
    for (int shift = 1; shift < network->fabric.node_count(); ++shift)
      ASSERT_EQ(worst_shift_load(*network, shift), 1) << shift;
  }
  EXPECT_EQ(worst_shift_load(*tree(96, 36, {24, 12}), 24), 2);
}

TEST(FatTree, RoutesAreLooplessPathsAndNoSwitchExceedsItsRadix) {
  EXPECT_TRUE(rc::check([] {
    const int radix = *rc::gen::inRange(4, 20);
    const int up = *rc::gen::inRange(1, radix / 2 + 1);
    const int nodes = *rc::gen::resize(100, rc::gen::inRange(2, 700));
    const std::shared_ptr<const Network> network = tree(nodes, radix, {radix - up, up});
    const Fabric& fabric = network->fabric;
    std::vector<int> component(boost::num_vertices(fabric.graph()));
    RC_ASSERT(boost::connected_components(fabric.graph(), component.data()) == 1);
    for (std::size_t device = 0; device < component.size(); ++device)
      RC_ASSERT(std::cmp_less_equal(boost::degree(device, fabric.graph()), radix));
    for (int from = 0; from < nodes; ++from) {
      const NodeId to{(from + 1 + from * 7919 % (nodes - 1)) % nodes};
      DeviceId here = fabric.adapter_of(NodeId{from});
      std::set<DeviceId> visited{here};
      for (const LinkId link : network->routing->route(NodeId{from}, to)) {
        RC_ASSERT(fabric.start_of(link) == here);
        here = fabric.end_of(link);
        RC_ASSERT(visited.insert(here).second);
      }
      RC_ASSERT(here == fabric.adapter_of(to));
    }
  }));
}

}  // namespace
}  // namespace collsim::test
