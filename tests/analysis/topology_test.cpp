
#include "analysis/topology/figures.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

FabricFigures figures_for(int nodes, const std::vector<std::string>& set) {
  const Platform platform = make_platform("fdr-fat-tree", set);
  return figures_of(*build_network(platform, nodes), 1);
}

std::vector<double> loads_of(const FabricFigures& figures) {
  const PatternLoads loads = figures.loads.value_or(PatternLoads());
  return {loads.worst_shift, static_cast<double>(loads.colliding_shifts), loads.worst_xor, loads.least_all_to_all,
          loads.most_all_to_all};
}

TEST(Topology, DModKLoadsLinksAsOpenSmsFtreeDoes) {
  // From walking the tables that OpenSM 3.3.23 made for such trees under ibsim.
  EXPECT_THAT(loads_of(figures_for(16, {"fabric.radix=8"})), ElementsAre(1, 0, 1, 12, 12));
  EXPECT_THAT(loads_of(figures_for(16, {"fabric.radix=8", "fabric.oversubscription=4:2"})),
              ElementsAre(2, 11, 2, 24, 24));
  EXPECT_THAT(loads_of(figures_for(80, {"fabric.oversubscription=16:16"})), ElementsAre(1, 0, 1, 64, 64));
  const FabricFigures full = figures_for(648, {});
  EXPECT_THAT(loads_of(full), ElementsAre(1, 0, 2, 630, 630));
  EXPECT_NEAR(full.effective_bisection, 0.66, 0.01);
}

TEST(Topology, BisectionAndDiameterAreTheTextbookOnes) {
  const auto expect = [](int nodes, std::vector<std::string> set, double cables, int diameter) {
    set.emplace_back("fabric.link=1GB/s");
    const FabricFigures figures = figures_for(nodes, set);
    EXPECT_NEAR(figures.bisection.value() / 1e9, cables, 1e-6) << join(set, " ");
    EXPECT_EQ(figures.diameter, diameter) << join(set, " ");
  };
  expect(128, {"fabric.radix=8"}, 64, 6);
  expect(216, {"fabric.oversubscription=3"}, 36, 4);
  expect(50, {"fabric.topology=single-switch"}, 25, 2);
  // A cube of dimension d is cut by 2^(d-1) cables, and a torus by twice the cross-section of its longest side.
  expect(64, {"fabric.topology=hypercube", "fabric.radix=8"}, 8, 4 + 2);
  expect(128, {"fabric.topology=torus", "fabric.radix=8", "fabric.dimensions=[8, 4]"}, 8, 4 + 2 + 2);
  expect(128, {"fabric.topology=torus", "fabric.radix=8", "fabric.dimensions=[4, 8]"}, 8, 4 + 2 + 2);
}

TEST(Topology, EveryRoutingUsesAllParallelCables) {
  // Two switches of 4 nodes, joined by 4 cables: 16 flows each way.
  for (const std::string rule : {"dimension-order", "min-hop", "adaptive"}) {
    EXPECT_THAT(loads_of(figures_for(8, {"fabric.topology=hypercube", "fabric.radix=8", "fabric.routing=" + rule})),
                ElementsAre(1, 0, 1, 4, 4))
        << rule;
  }
}

TEST(Topology, CostIsPartsTimesPrices) {
  const Platform platform =
      make_platform("fdr-fat-tree", {"prices={switch: 1000, cable: 10, adapter: 1, node: 100000}"});
  EXPECT_EQ(inventory_of(build_network(platform, 648)->fabric, platform).cost, 54 * 1000 + 1296 * 10 + 648 * 100001);
}

}  // namespace
}  // namespace collsim::test
