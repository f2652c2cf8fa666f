#include "analysis/locate/pair_plan.hpp"
#include "analysis/planted_parts.hpp"
#include "measurements/log/named_hosts.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

Platform small_tree(const std::string& oversubscription) {
  return make_platform("fdr-fat-tree",
                       {"fabric.radix=12", "fabric.nodes=72", "fabric.oversubscription=" + oversubscription});
}

TEST(PairPlan, CoversEveryCableAndSharesNoLinkInARound) {
  for (const std::string oversubscription : {"1", "2"}) {
    const Platform platform = small_tree(oversubscription);
    const PairPlan plan = plan_pairs(platform, true, std::nullopt, {});
    const Wiring wiring(plan.hosts, platform, true);
    std::set<CableId> covered;
    for (const std::vector<HostPair>& round : plan.rounds) {
      std::set<LinkId> taken;
      for (const auto& [source, target] : round) {
        for (const auto& [from, to] : {std::pair(source, target), std::pair(target, source)}) {
          for (const Hop hop : wiring.machine()->path(Rank{from}, Rank{to}).hops) {
            EXPECT_TRUE(taken.insert(hop.link).second);
            covered.insert(Fabric::cable_of(hop.link));
          }
        }
      }
    }
    EXPECT_EQ(std::ssize(covered), wiring.machine()->network().fabric.cable_count());
    EXPECT_THAT(plan.coverage.not_covered, IsEmpty());
    EXPECT_THAT(plan.coverage.inseparable, IsEmpty());
  }
}

TEST(SlowParts, AreNamedFromThePlannedPairs) {
  const Platform platform = small_tree("1");
  const PairPlan plan = plan_pairs(platform, true, std::nullopt, {});
  const Wiring wiring(plan.hosts, platform, true);
  std::vector<HostPair> pairs;
  for (const std::vector<HostPair>& round : plan.rounds) pairs.insert(pairs.end(), round.begin(), round.end());
  int exact = 0;
  for (int seed = 1; seed <= 20; ++seed)
    exact += plant_and_locate(platform, wiring, wiring.parts(), pairs, seed).is_exact() ? 1 : 0;
  EXPECT_GE(exact, 19);
}

TEST(HostsInFileName, AreNeighboursThatDifferInTheirNumbers) {
  EXPECT_THAT(hosts_in_file_name("runs/osu_bw_node01_node12.txt"), ElementsAre("node01", "node12"));
  EXPECT_THAT(hosts_in_file_name("gpu-1-to-gpu-2.log"), ElementsAre("gpu-1", "gpu-2"));
  EXPECT_THAT(hosts_in_file_name("2026-01-02_r1n3-r2n4.out"), ElementsAre("r1n3", "r2n4"));
  EXPECT_THAT(hosts_in_file_name("10.0.0.1_10.0.0.2.txt"), ElementsAre("10.0.0.1", "10.0.0.2"));
  EXPECT_THAT(hosts_in_file_name("wren_lark.txt"), ElementsAre("wren", "lark"));
  EXPECT_THAT(hosts_in_file_name("pingpong.txt"), IsEmpty());
  EXPECT_THAT(hosts_in_file_name("osu_bw.txt"), IsEmpty());
}

}  // namespace
}  // namespace collsim::test
