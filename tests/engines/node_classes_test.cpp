#include "analysis/topology/inventory.hpp"
#include "platform/fabric/network.hpp"
#include "platform/placement/allocation.hpp"
#include "simulation/simulate.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::vector<int> ranks_on_each_node(const Job& job) {
  std::vector<int> counts;
  const Placement& placement = job.machine->placement();
  counts.reserve(placement.node_count());
  for (int node = 0; node < placement.node_count(); ++node)
    counts.push_back(static_cast<int>(placement.members(node).size()));
  return counts;
}

TEST(NodeClasses, AnEmptyListClearsThem) {
  EXPECT_TRUE(make_platform("edr-fat-tree", {"node.classes=[{hosts: node0, cores: 2}]", "node.classes=[]"})
                  .node.classes.empty());
}

TEST(NodeClasses, EachNodeTakesAsManyRanksAsItHasCores) {
  const std::vector<std::string> set{"node.cores=4",
                                     "node.classes=[{hosts: 'node[1-2]', cores: 2}, {hosts: node3, cores: 8}]"};
  JobSpec spec{.collective = "barrier", .ranks = 18, .ppn = 8, .platform = "edr-fat-tree", .set = set};
  EXPECT_THAT(ranks_on_each_node(make_job(spec)), ElementsAre(4, 2, 2, 8, 2));
  spec.ppn = 3;
  EXPECT_THAT(ranks_on_each_node(make_job(spec)), ElementsAre(3, 2, 2, 3, 3, 3, 2));
  spec.set.emplace_back("fabric.nodes=5");
  EXPECT_EQ(default_ranks(make_platform(spec.platform, spec.set), 8), 4 + 2 + 2 + 8 + 4);
  EXPECT_THAT(input_error([&] { std::ignore = make_job(spec); }), HasSubstr("room for 13 of the 18 ranks"));
  spec.ppn = 8;
  for (const std::string policy : {"cyclic", "scattered"}) {
    spec.set.push_back("placement.policy=" + policy);
    const Job job = make_job(spec);
    for (const Rank leader : job.machine->placement().leaders()) {
      const Placement& placement = job.machine->placement();
      EXPECT_LE(std::ssize(placement.members(placement.group_of(leader))),
                job.machine->platform().node.cores_of(placement.node_of(leader)));
    }
  }
}

// The root of a linear reduce on two ranks receives 1 MB, in 1 us + 1 ms, and reduces it at 1 GB/s times its speed.
TEST(NodeClasses, ASpeedScalesWhatTheCoresDo) {
  for (const auto& [speed, reducing] : std::map<std::string, double>{{"50%", 2000}, {"200%", 500}}) {
    const Job job =
        make_job({.collective = "reduce",
                  .algorithm = "linear",
                  .bytes = Bytes(1'000'000),
                  .set = {"node.reduce_bandwidth=1GB/s", "node.classes=[{hosts: node0, speed: " + speed + "}]"}});
    for (const Engine engine : {Engine::Flow, Engine::Smpi})
      EXPECT_NEAR(in_us(simulate(job, {.engine = engine}).timing.max), 1001 + reducing, 0.1);
  }
}

TEST(NodeClasses, ANodeWithOneAdapterOfTwoHalvesAPingPongAndCostsLess) {
  JobSpec spec{.collective = "pingpong", .bytes = 256 * MiB, .platform = "edr-fat-tree", .set = {"fabric.adapters=2"}};
  const Seconds with_both = simulate(make_job(spec), {.engine = Engine::Flow}).timing.max;
  spec.set.emplace_back("node.classes=[{hosts: node1, adapters: 1}]");
  const Job job = make_job(spec);
  for (const Engine engine : {Engine::Flow, Engine::Smpi})
    EXPECT_NEAR(simulate(job, {.engine = engine}).timing.max / with_both, 2, 0.01);
  EXPECT_EQ(inventory_of(job.machine->network().fabric, job.machine->platform()).adapters, 3);
  EXPECT_THAT(job.machine->network().faults, IsEmpty());
}

TEST(NodeClasses, MistakesAreNamed) {
  for (const auto& [classes, cause] : std::map<std::string, std::string>{
           {"{hosts: node0}", "any of 'cores'"},
           {"{hosts: big, cores: 2}", "named by their positions"},
           {"{hosts: node9, cores: 2}", "fabric.nodes must be at least 10"},
           {"{hosts: node0, speed: 0}", "not a speed"},
           {"{hosts: node0, adapters: 2}", "set fabric.adapters to the most"},
           {"{hosts: node0, cores: 2}, {hosts: 'node[0-1]', cores: 3}", "only one class"}}) {
    const std::vector<std::string> set{"fabric.nodes=4", "node.classes=[" + classes + "]"};
    EXPECT_THAT(input_error([&] { std::ignore = make_platform("edr-fat-tree", set); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace collsim::test
