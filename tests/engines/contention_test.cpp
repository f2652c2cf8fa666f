
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// 1 GB/s links, no latency to speak of, and every message a rendezvous: a message of 1 MB alone takes 1000 us.
std::vector<std::string> plain_machine(std::vector<std::string> more) {
  more.insert(more.begin(), {"messages.one_at_a_time=no", "messages.inter_node={latency: 0, eager_below: 0}",
                             "messages.intra_node={latency: 0, eager_below: 0}", "node.cores=16"});
  return more;
}

constexpr Bytes megabyte{1'000'000};

void expect_on_both_engines(const JobSpec& spec, double microseconds) {
  const Job job = make_job(spec);
  EXPECT_NEAR(in_us(run_on_flow(job).max), microseconds, 1e-4 * microseconds);
  EXPECT_NEAR(in_us(run_on_smpi(job).max), microseconds, 1e-4 * microseconds);
}

TEST(Contention, ThreeToOneSlowsAnAllToAllToItsBoundAndLeavesARing) {
  const auto time = [](const std::string& collective, const std::string& algorithm, int ratio) {
    return in_us(run_on_flow(make_job({.collective = collective,
                                       .algorithm = algorithm,
                                       .ranks = 216,
                                       .ppn = 1,
                                       .bytes = megabyte,
                                       .platform = "ideal",
                                       .set = plain_machine({"fabric.topology=fat-tree", "fabric.radix=36",
                                                             fmt::format("fabric.oversubscription={}", ratio)})}))
                     .max) /
           1000;
  };
  // The 27 nodes of a leaf send 189 messages each over 9 uplinks: 567 message times. In lockstep, shift k takes
  // ceil(min(k, 27, 216 - k) / 9), which sums to 591.
  EXPECT_THAT(time("alltoall", "pairwise", 3), AllOf(testing::Ge(567), testing::Le(591.1)));
  EXPECT_NEAR(time("alltoall", "pairwise", 1), 215, 0.1);
  EXPECT_NEAR(time("allgather", "ring", 3), 215, 0.1);
}

TEST(Contention, CyclicPlacementPutsEveryStepOfARingOnTheAdapters) {
  // 4 nodes of 4 ranks, 15 steps. In blocks one message leaves a node in each step, and in turn all four do.
  expect_on_both_engines({.collective = "allgather",
                          .algorithm = "ring",
                          .ranks = 16,
                          .ppn = 4,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({})},
                         15'000);
  expect_on_both_engines({.collective = "allgather",
                          .algorithm = "ring",
                          .ranks = 16,
                          .ppn = 4,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({"placement.policy=cyclic"})},
                         60'000);
  expect_on_both_engines({.collective = "allgather",
                          .algorithm = "ring",
                          .ranks = 16,
                          .ppn = 4,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({"placement.policy=cyclic", "fabric.adapters=2"})},
                         30'000);
}

TEST(Contention, AdaptiveRoutesShareTheUplinksEvenly) {
  // Two leaves of 6 nodes and 4 uplinks, and a ring in which every step crosses between them: 6 flows on 4 cables.
  const std::vector<std::string> set =
      plain_machine({"fabric.topology=fat-tree", "fabric.radix=10", "fabric.oversubscription=6:4",
                     "fabric.routing=adaptive", "placement.hosts=n0,n6,n1,n7,n2,n8,n3,n9,n4,n10,n5,n11"});
  expect_on_both_engines({.collective = "allgather",
                          .algorithm = "ring",
                          .ranks = 12,
                          .ppn = 1,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = set},
                         11 * 1500);
}

TEST(Contention, TwoFlowsOnOneCableGetHalfEach) {
  expect_on_both_engines({.collective = "bcast",
                          .algorithm = "linear",
                          .ranks = 2,
                          .ppn = 1,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({})},
                         1000);
  expect_on_both_engines({.collective = "bcast",
                          .algorithm = "linear",
                          .ranks = 3,
                          .ppn = 1,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({})},
                         2000);
}

TEST(Contention, TheTwoDirectionsOfACableAreSeparate) {
  expect_on_both_engines({.collective = "pingping",
                          .algorithm = "auto",
                          .ranks = 2,
                          .ppn = 1,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({})},
                         1000);
}

TEST(Contention, SixteenRanksShareTheirAdapter) {
  // Only the last round leaves the node, with 16 messages each way.
  expect_on_both_engines({.collective = "allreduce",
                          .algorithm = "recursive-doubling",
                          .ranks = 32,
                          .ppn = 16,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({})},
                         16000);
}

TEST(Contention, MessagesInsideANodeShareItsMemoryAndAreCappedByACore) {
  const std::vector<std::string> node = plain_machine({"node.memory_bandwidth=8GB/s", "node.copy_bandwidth=2GB/s"});
  // 2 messages get a core's 2 GB/s each; 16 get 8/16 GB/s each.
  expect_on_both_engines({.collective = "sendrecv",
                          .algorithm = "auto",
                          .ranks = 2,
                          .ppn = 16,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = node},
                         500);
  expect_on_both_engines({.collective = "sendrecv",
                          .algorithm = "auto",
                          .ranks = 16,
                          .ppn = 16,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = node},
                         2000);
}

TEST(Contention, NetworkFlowsUseNeitherMemoryNorTheCoresCap) {
  expect_on_both_engines({.collective = "pingping",
                          .algorithm = "auto",
                          .ranks = 2,
                          .ppn = 1,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({"node.memory_bandwidth=1MB/s", "node.copy_bandwidth=1MB/s"})},
                         1000);
}

TEST(Contention, ATwoToOneTreeHalvesWhatCrossesIt) {
  // 8 nodes a leaf: three rounds stay under a leaf, and in the fourth 8 messages share 8 uplinks, or 4.
  const auto tree = [](const std::string& ports) {
    return plain_machine({"fabric.topology=fat-tree", "fabric.radix=16", "fabric.oversubscription=" + ports});
  };
  expect_on_both_engines({.collective = "allreduce",
                          .algorithm = "recursive-doubling",
                          .ranks = 16,
                          .ppn = 1,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = tree("8:8")},
                         4000);
  expect_on_both_engines({.collective = "allreduce",
                          .algorithm = "recursive-doubling",
                          .ranks = 16,
                          .ppn = 1,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = tree("8:4")},
                         5000);
}

Steps transfers(int rank, std::vector<std::array<int, 3>> flows) {
  co_yield Step{.kind = Step::Kind::StartClock};
  for (const auto& [from, to, megabytes] : flows) {
    if (rank == from) co_yield step::post_send({.size = megabyte * megabytes}, Rank{to});
    if (rank == to) co_yield step::post_receive({.size = megabyte * megabytes}, Rank{from});
  }
  co_yield step::wait_all();
  co_yield Step{.kind = Step::Kind::StopClock};
}

TEST(Contention, SharingIsMaxMinFair) {
  // Ranks 1, 2 and 3 send to 0 at 1/3 each, which leaves 2/3 of rank 3's link for its 4 MB to rank 4. After 3 ms that
  // has 2 MB to go, at the full rate.
  const Job job = make_job({.collective = "barrier",
                            .algorithm = "auto",
                            .ranks = 5,
                            .ppn = 1,
                            .bytes = {},
                            .platform = "ideal",
                            .set = plain_machine({})});
  const Clocks result = play_on_flow(
      {*job.machine, [](int rank) { return transfers(rank, {{1, 0, 1}, {2, 0, 1}, {3, 0, 1}, {3, 4, 4}}); }});
  EXPECT_NEAR(in_us(result.totals[0]), 3000, 0.1);
  EXPECT_NEAR(in_us(result.totals[4]), 5000, 0.1);
}

TEST(Protocol, ALoneMessageCostsItsParts) {
  // FDR through one switch: overheads 0.3, latency 0.635, a switch and two cables 0.215, at 91% of 6.818 GB/s.
  const double beta = 1e6 / (0.91 * 14.0625e9 * 64 / 66 / 2);
  const double copy = 1e6 / 5.9e9;
  const auto one_way = [](Bytes size) {
    return JobSpec{
        .collective = "pingpong", .algorithm = "auto", .ranks = 2, .ppn = 1, .bytes = size, .platform = plain_fdr};
  };
  expect_on_both_engines(one_way(no_bytes), 1.15);
  expect_on_both_engines(one_way(Bytes(12287)), 1.15 + 12287 * (beta + 2 * copy));
  expect_on_both_engines(one_way(Bytes(12288)), 1.15 + 2.3 + 12288 * beta);
  expect_on_both_engines(one_way(8 * GiB), 1.15 + 2.3 + (8 * GiB).real() * beta);
}

TEST(Protocol, EfficiencyStretchesTheTransfer) {
  expect_on_both_engines({.collective = "bcast",
                          .algorithm = "linear",
                          .ranks = 3,
                          .ppn = 1,
                          .bytes = megabyte,
                          .platform = "ideal",
                          .set = plain_machine({"messages.inter_node.efficiency=50%"})},
                         4000);
}

Steps one_step(Step only) { co_yield only; }

TEST(Flow, AFaultyScheduleIsAnError) {
  const Job job = make_job(
      {.collective = "barrier", .algorithm = "auto", .ranks = 2, .ppn = 1, .bytes = {}, .platform = "fdr-fat-tree"});
  const auto fault = [&](Step of_first, Step of_second) {
    try {
      std::ignore = play_on_flow({*job.machine, [&](int rank) { return one_step(rank == 0 ? of_first : of_second); }});
    } catch (const InternalError& error) {
      return std::string(error.what());
    }
    return std::string("none");
  };
  const Region word{.size = Bytes(8)};
  EXPECT_EQ(fault(step::send(word, Rank{1}), step::receive(word, Rank{0})), "none");
  EXPECT_THAT(fault(step::send(word, Rank{1}), step::wait_all()), HasSubstr("unmatched"));
  EXPECT_THAT(fault(step::wait_all(), step::receive(word, Rank{0})), HasSubstr("deadlock: rank 1"));
  EXPECT_THAT(fault(step::send(word, Rank{2}), step::wait_all()), HasSubstr("rank 2, which does not exist"));
  EXPECT_THAT(fault(step::receive(word, Rank{-1}), step::wait_all()), HasSubstr("rank -1, which does not exist"));
  EXPECT_THAT(fault(step::send(word, Rank{1}), step::receive(step::nothing, Rank{0})),
              HasSubstr("disagree on the size"));
}

}  // namespace
}  // namespace collsim::test
