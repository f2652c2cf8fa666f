#include <rapidcheck.h>
#include <map>
#include <set>

#include "core/text.hpp"
#include "platform/fabric/network.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// Every device that the route enters passes on as many subflows as it got, and is never entered again.
void check_route(const Network& network, AdapterId from, AdapterId to) {
  const Fabric& fabric = network.fabric;
  const int subflows = network.routing->subflows();
  const DeviceId first = fabric.cable(fabric.cable_of(from)).first;
  std::map<DeviceId, int> waiting{{first, subflows}};
  std::set<DeviceId> left;
  for (const Hop hop : network.routing->route(from, to).hops) {
    RC_ASSERT(!fabric.cable(Fabric::cable_of(hop.link)).is_dead);
    RC_ASSERT((waiting[fabric.start_of(hop.link)] -= hop.subflows) >= 0);
    left.insert(fabric.start_of(hop.link));
    RC_ASSERT(!left.contains(fabric.end_of(hop.link)));
    waiting[fabric.end_of(hop.link)] += hop.subflows;
  }
  RC_ASSERT(waiting[fabric.cable(fabric.cable_of(to)).first] == subflows);
}

int draw_between(int least, int most) { return *rc::gen::resize(100, rc::gen::inRange(least, most + 1)); }

TEST(Routing, RoutesAreLooplessPathsAndNoSwitchExceedsItsRadix) {
  int fabrics = 0;
  int checked = 0;
  for (const std::string topology : {"fat-tree", "dragonfly", "torus", "hypercube"}) {
    EXPECT_TRUE(rc::check([&] {
      ++fabrics;
      const int radix = draw_between(topology == "fat-tree" ? 4 : 14, 24);
      const int up = draw_between(topology == "fat-tree" ? 1 : 7, radix / 2);
      const int nodes = draw_between(40, topology == "dragonfly" ? 150 : 400);
      const Platform platform = make_platform(
          "fdr-fat-tree",
          {"fabric.topology=" + topology, fmt::format("fabric.radix={}", radix),
           fmt::format("fabric.oversubscription={}:{}", radix - up, up),
           fmt::format("fabric.adapters={}", draw_between(1, 2)),
           "fabric.routing=" + *rc::gen::element<std::string>("auto", "min-hop", "random", "adaptive"),
           fmt::format("seed={}", draw_between(0, 1000)), fmt::format("faults.dead_cables={}", draw_between(0, 2)),
           fmt::format("faults.dead_switches={}", topology == "fat-tree" ? draw_between(0, 1) : 0)});
      const std::shared_ptr<const Network> network = build_network(platform, nodes);
      const Fabric& fabric = network->fabric;
      for (const DeviceId id : fabric.switches())
        RC_ASSERT(std::cmp_less_equal(boost::degree(index(id), fabric.graph()), radix));
      for (int nth = 0; nth < 20; ++nth) {
        const AdapterId from{draw_between(0, fabric.adapter_count() - 1)};
        const AdapterId to{draw_between(0, fabric.adapter_count() - 1)};
        const std::vector<int> distances = fabric.distances_from({fabric.cable(fabric.cable_of(from)).first});
        if (distances[index(fabric.cable(fabric.cable_of(to)).first)] <= 0) continue;
        check_route(*network, from, to);
        ++checked;
      }
    })) << topology;
  }
  EXPECT_GT(checked, 15 * fabrics);
}

TEST(Faults, APartitionIsAnErrorThatNamesItsCause) {
  EXPECT_THAT(
      input_error([] {
        static_cast<void>(make_job(
            {"barrier", "auto", 36, 1, {}, "fdr-fat-tree", {"faults.dead_switches=leaf1", "placement.production=no"}}));
      }),
      AllOf(HasSubstr("partitioned"), HasSubstr("leaf1"), HasSubstr("node18")));
}

TEST(Faults, ASlowCableSlowsWhatCrossesIt) {
  const Job job = make_job({.collective = "barrier",
                            .algorithm = "auto",
                            .ranks = 3,
                            .ppn = 1,
                            .bytes = {},
                            .platform = "ideal",
                            .set = {"faults.slow_cables=node1~leaf0", "faults.speed=25%"}});
  EXPECT_DOUBLE_EQ(job.machine->path(Rank{0}, Rank{2}).lone_rate / job.machine->path(Rank{0}, Rank{1}).lone_rate, 4);
}

}  // namespace
}  // namespace collsim::test
