#include <rapidcheck.h>

#include <map>

#include "analysis/load_bound.hpp"
#include "platform/fabric/network.hpp"
#include "platform/routing/load_adaptive.hpp"
#include "simulation/simulate.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

Seconds time_under(const std::string& routing, JobSpec spec) {
  spec.set.push_back("fabric.routing=" + routing);
  spec.platform = plain_fdr;
  return simulate(make_job(spec), {.engine = Engine::Flow}).timing.max;
}

TEST(LoadAdaptive, LeavesRoutesThatDoNotCollideAlone) {
  const JobSpec shifts{.collective = "alltoall", .algorithm = "pairwise", .ranks = 72, .bytes = MiB};
  EXPECT_NEAR(time_under("load-adaptive", shifts) / time_under("d-mod-k", shifts), 1, 1e-6);
}

TEST(LoadAdaptive, ComesNearTheBoundWhereStaticRoutesCollide) {
  const JobSpec scattered{
      .collective = "sendrecv", .ranks = 324, .bytes = 16 * MiB, .set = {"placement.policy=scattered"}};
  const Seconds alone = time_under("d-mod-k", {.collective = "sendrecv", .ranks = 2, .bytes = 16 * MiB});
  EXPECT_GT(time_under("d-mod-k", scattered) / alone, 2.5);
  EXPECT_LT(time_under("load-adaptive", scattered) / alone, 1.55);
}

// Nine groups of 8 nodes, with one cable between any two groups. All 8 nodes of one send to those of the next.
TEST(LoadAdaptive, TakesDetoursThroughOtherGroups) {
  const JobSpec pairs{.collective = "osu_multi_lat",
                      .ranks = 16,
                      .bytes = 16 * MiB,
                      .set = {"fabric.topology=dragonfly", "fabric.radix=7", "fabric.group_size=4",
                              "fabric.oversubscription=2:5", "fabric.nodes=72"}};
  const Seconds alone = time_under("min-hop", {.collective = "osu_multi_lat", .ranks = 2, .bytes = 16 * MiB});
  EXPECT_GT(time_under("adaptive", pairs) / alone, 3.5);
  EXPECT_LT(time_under("load-adaptive", pairs), 0.7 * time_under("adaptive", pairs));
}

TEST(LoadAdaptive, EverySubflowGoesFromItsSourceToItsTargetOverWorkingCables) {
  for (const std::string topology : {"fat-tree", "dragonfly", "dragonfly+", "torus"}) {
    const std::shared_ptr<const Network> network =
        build_network(make_platform("fdr-fat-tree", {"fabric.topology=" + topology, "fabric.radix=12",
                                                     "faults.dead_cables=2", "fabric.routing=load-adaptive"}),
                      150);
    const Fabric& fabric = network->fabric;
    LoadAdaptiveRouter router(fabric, [](LinkId /*link*/) { return 1.0; }, 1);
    EXPECT_TRUE(rc::check([&] {
      const AdapterId from{*rc::gen::resize(100, rc::gen::inRange(0, 150))};
      const AdapterId to{*rc::gen::resize(100, rc::gen::inRange(0, 150))};
      RC_PRE(from != to);
      std::map<DeviceId, int> surplus{{fabric.cable(fabric.cable_of(from)).first, LoadAdaptiveRouter::subflows},
                                      {fabric.cable(fabric.cable_of(to)).first, -LoadAdaptiveRouter::subflows}};
      for (const Hop hop : router.route(from, to).hops) {
        RC_ASSERT(!fabric.cable(Fabric::cable_of(hop.link)).is_dead);
        surplus[fabric.start_of(hop.link)] -= hop.subflows;
        surplus[fabric.end_of(hop.link)] += hop.subflows;
        router.add_load(hop.link, static_cast<float>(hop.subflows));
      }
      for (const auto& [device, left] : surplus) RC_ASSERT(left == 0);
    }));
  }
}

TEST(LoadAdaptive, NeverBeatsTheBoundAndStaysNearItsExactSolution) {
  JobSpec spec{.collective = "alltoall",
               .algorithm = "linear",
               .ranks = 192,
               .ppn = 2,
               .bytes = MiB,
               .platform = "hdr-fat-tree",
               .set = {"fabric.radix=12", "fabric.oversubscription=2", "fabric.routing=load-adaptive"}};
  const Job job = make_job(spec);
  const Seconds time = simulate(job, {.engine = Engine::Flow}).timing.max;
  EXPECT_GE(time, load_bounds(job).communication.time);
  spec.set.emplace_back("solver.exact=yes");
  EXPECT_NEAR(time / simulate(make_job(spec), {.engine = Engine::Flow}).timing.max, 1, 0.02);
}

TEST(LoadAdaptive, SmpiRefusesItByName) {
  const Job job =
      make_job({.collective = "barrier", .platform = "fdr-fat-tree", .set = {"fabric.routing=load-adaptive"}});
  EXPECT_THAT(input_error([&] { static_cast<void>(simulate(job, {.engine = Engine::Smpi})); }),
              HasSubstr("fabric.routing"));
  EXPECT_EQ(simulate(job, {}).engine, Engine::Flow);
}

}  // namespace
}  // namespace collsim::test
