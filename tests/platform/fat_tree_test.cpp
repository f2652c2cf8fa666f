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

TEST(FatTree, SplitPortsTakeTwoAdaptersEachAndKeepTheUplinksWhole) {
  // A 40-port leaf with 20 ports down takes 40 adapters of HDR100, and is still non-blocking.
  const auto split = [](int nodes) {
    return build_network({.fabric = {.radix = 40, .link = LinkType("HDR100")}}, nodes);
  };
  EXPECT_EQ(split(800 * 2)->fabric.switch_count(), 40 + 20);
  const std::shared_ptr<const Network> network = split(1600);
  const Fabric& fabric = network->fabric;
  const Route route = network->routing->route(AdapterId{0}, AdapterId{40});
  EXPECT_EQ(network->routing->route(AdapterId{0}, AdapterId{39}).cables, 2);
  EXPECT_EQ(route.cables, 4);
  EXPECT_EQ(fabric.cable(fabric.cable_of(AdapterId{0})).rate, Rate(12.5e9));
  EXPECT_EQ(fabric.cable(CableId{fabric.cable_count() - 1}).rate, Rate(25e9));
}

TEST(DragonflyPlus, HasTwoLevelGroupsWhoseSpinesJoinThem) {
  // Shpiner et al.: with radix 8, a group has 4 leaves, 4 spines and 16 nodes, and its 16 spare ports reach 16 others.
  const auto network =
      build_network({.fabric = {.topology = Topology::DragonflyPlus, .radix = 8, .link = LinkType("EDR")}}, 17 * 16);
  EXPECT_EQ(network->fabric.switch_count(), 17 * 8);
  EXPECT_EQ(network->fabric.cable_count(), 17 * (16 + 16) + 17 * 16 / 2);
  for (const auto& [other, cables] : {std::pair(3, 2), {4, 4}, {16, 5}, {271, 5}})
    EXPECT_EQ(network->routing->route(AdapterId{0}, AdapterId{other}).cables, cables) << other;
  EXPECT_THAT(input_error([] {
                std::ignore = build_network(
                    {.fabric = {.topology = Topology::DragonflyPlus, .radix = 8, .link = LinkType("EDR")}},
                    17 * 16 + 1);
              }),
              HasSubstr("cannot all be joined"));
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
