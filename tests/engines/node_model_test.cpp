
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "platform/fabric/network.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// `ideal` without Hockney's rule: 1 us and 1 GB/s between nodes, and nothing else costs.
std::vector<std::string> overlapping(std::vector<std::string> more) {
  more.insert(more.begin(), {"messages.one_at_a_time=no", "node.cores=8"});
  return more;
}

void expect_on_both(const JobSpec& spec, double microseconds) {
  const Job job = make_job(spec);
  EXPECT_NEAR(in_us(run_on_flow(job).max), microseconds, 1e-3 * microseconds);
  EXPECT_NEAR(in_us(run_on_smpi(job).max), microseconds, 1e-3 * microseconds);
}

TEST(Header, CostsALoneMessageNothingAndLimitsTheRateOfMany) {
  const std::vector<std::string> set = overlapping({"messages.inter_node.header=484"});
  expect_on_both({.collective = "bcast",
                  .algorithm = "linear",
                  .ranks = 2,
                  .ppn = 1,
                  .bytes = Bytes(500),
                  .platform = "ideal",
                  .set = set},
                 1.5);
  // Four messages of 500 + 16 + 484 bytes share the root's cable, after 1 us less the time of 500 bytes.
  expect_on_both({.collective = "bcast",
                  .algorithm = "linear",
                  .ranks = 5,
                  .ppn = 1,
                  .bytes = Bytes(500),
                  .platform = "ideal",
                  .set = set},
                 0.5 + 4);
}

TEST(Cache, ServesTheShareOfTheBuffersThatFits) {
  // Four ranks shift 1 MB each, with 8 MB of buffers on the node.
  const auto with_cache = [](const std::string& size) {
    return JobSpec{.collective = "sendrecv",
                   .algorithm = "auto",
                   .ranks = 4,
                   .ppn = 4,
                   .bytes = Bytes(1'000'000),
                   .platform = "ideal",
                   .set = overlapping({"node.memory_bandwidth=1GB/s", "node.copy_bandwidth=1000GB/s",
                                       "node.cache_bandwidth=4GB/s", "node.cache=" + size})};
  };
  expect_on_both(with_cache("8MB"), 1 + 1000);
  expect_on_both(with_cache("2MB"), 1 + 0.25 * 1000 + 0.75 * 4000);
  EXPECT_THAT(input_error([] { std::ignore = make_platform("ideal", {"node.cache=1MiB"}); }),
              HasSubstr("cache_bandwidth"));
}

TEST(Noise, AddsItsMeanToEachSendOfAChainAndFollowsTheSeed) {
  // 1999 hops of 2 us, each after a pause of 3 us on average; the sum's standard deviation is 134 us.
  const auto chain = [](const std::string& seed) {
    return make_job({.collective = "bcast",
                     .algorithm = "pipeline",
                     .ranks = 2000,
                     .ppn = 1,
                     .bytes = Bytes(1000),
                     .platform = "ideal",
                     .set = {"node.noise=3us", "seed=" + seed}});
  };
  const Seconds time = run_on_flow(chain("1")).max;
  EXPECT_NEAR(in_us(time), 1999 * 5, 400);
  EXPECT_EQ(run_on_flow(chain("1")).max, time);
  EXPECT_NE(run_on_flow(chain("2")).max, time);
  EXPECT_NEAR(run_on_smpi(chain("1")).max / time, 1, 1e-4);
}

TEST(FabricEfficiency, SlowsOnlyCablesBetweenSwitches) {
  const auto across = [](const std::string& hosts) {
    return JobSpec{
        .collective = "bcast",
        .algorithm = "linear",
        .ranks = 2,
        .ppn = 1,
        .bytes = Bytes(1'000'000),
        .platform = "ideal",
        .set = {"fabric.topology=fat-tree", "fabric.radix=4", "fabric.efficiency=50%", "placement.hosts=" + hosts}};
  };
  expect_on_both(across("n0,n1"), 1001);
  expect_on_both(across("n0,n3"), 2001);
}

TEST(Spread, DrawsAJobFromAStretchThatStartsHalfwayAlongALeaf) {
  const Job job = make_job({.collective = "barrier",
                            .algorithm = "auto",
                            .ranks = 20,
                            .ppn = 1,
                            .bytes = {},
                            .platform = "fdr-fat-tree",
                            .set = {"placement.policy=scattered", "placement.spread=2"}});
  EXPECT_EQ(job.machine->network().fabric.node_count(), 9 + 40);
  int previous = 8;
  for (const Rank leader : job.machine->placement().leaders())
    EXPECT_LT(std::exchange(previous, static_cast<int>(job.machine->placement().node_of(leader))),
              static_cast<int>(job.machine->placement().node_of(leader)));
  EXPECT_GT(previous, 9 + 20);
}

TEST(Levels, OfATorusAreOneWhateverSwitchesAreEmpty) {
  const Job job = make_job({.collective = "barrier",
                            .algorithm = "auto",
                            .ranks = 256,
                            .ppn = 1,
                            .bytes = {},
                            .platform = "fdr-fat-tree",
                            .set = {"fabric.topology=torus"}});
  EXPECT_EQ(std::ranges::max(job.machine->network().fabric.levels()), 1);
}

}  // namespace
}  // namespace collsim::test
