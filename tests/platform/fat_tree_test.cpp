#include <map>

#include "platform/fabric/network.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::shared_ptr<const Network> tree(int nodes, int radix, PortSplit leaves) {
  return build_network({.fabric = {.radix = radix, .oversubscription = {leaves}, .link = LinkType("1GB/s")}}, nodes);
}

/// The most flows on one link when every node sends to the one `shift` further on.
int worst_shift_load(const Network& network, int shift) {
  std::map<LinkId, int> loads;
  int worst = 0;
  const int nodes = network.fabric.node_count();
  for (int node = 0; node < nodes; ++node) {
    for (const Hop hop : network.routing->route(AdapterId{node}, AdapterId{(node + shift) % nodes}).hops)
      worst = std::max(worst, ++loads[hop.link]);
  }
  return worst;
}

TEST(FatTree, HasTheTextbookSizes) {
  // With radix k, two levels hold k^2/2 nodes on 3k/2 switches, and three hold k^3/4 on 5k^2/4.
  EXPECT_EQ(tree(648, 36, {18, 18})->fabric.switch_count(), 54);
  EXPECT_EQ(std::ranges::max(tree(648, 36, {18, 18})->fabric.levels()), 2);
  EXPECT_EQ(std::ranges::max(tree(649, 36, {18, 18})->fabric.levels()), 3);
  EXPECT_EQ(tree(128, 8, {4, 4})->fabric.switch_count(), 80);
  EXPECT_EQ(tree(128, 8, {4, 4})->fabric.cable_count(), 3 * 128);
  EXPECT_EQ(std::ranges::max(tree(18, 36, {18, 18})->fabric.levels()), 1);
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

}  // namespace
}  // namespace collsim::test
