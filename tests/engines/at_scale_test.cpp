// What only a large job meets: other jobs, noise, an adapter's connection cache, and congestion that spreads.

#include <fmt/format.h>

#include <cmath>

#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "simulation/simulate.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

constexpr Bytes one_mb{1'000'000};

/// 1 GB/s links and no latency to speak of: a message of 1 MB alone takes 1000 us.
std::vector<std::string> bare_links(std::vector<std::string> more) {
  more.insert(more.begin(), {"messages.one_at_a_time=no", "messages.inter_node={latency: 0, eager_below: 0}"});
  return more;
}

void expect_from_both(const JobSpec& spec, double microseconds) {
  const Job job = make_job(spec);
  EXPECT_NEAR(in_us(run_on_flow(job).max), microseconds, 1e-3 * microseconds);
  EXPECT_NEAR(in_us(run_on_smpi(job).max), microseconds, 1e-3 * microseconds);
}

// A leaf has 4 nodes. 8 nodes meet a third of the neighbours' 60%, and 32 or more all of it. In a ring, one message
// leaves each leaf.
TEST(Neighbours, TakeMoreOfALargerJobsCablesUnlessItFillsTheMachine) {
  const auto ring = [](int nodes, const std::string& more) {
    return JobSpec{.collective = "sendrecv",
                   .ranks = nodes,
                   .bytes = one_mb,
                   .set = bare_links({"fabric={topology: fat-tree, radix: 8}",
                                      "placement={production: yes, neighbour_load: 60%}", more})};
  };
  expect_from_both(ring(4, "seed=1"), 1000);
  expect_from_both(ring(8, "seed=1"), 1000 / 0.8);
  expect_from_both(ring(32, "seed=1"), 1000 / 0.4);
  expect_from_both(ring(64, "seed=2"), 1000 / 0.4);
  expect_from_both(ring(32, "fabric.nodes=32"), 1000);
  // A quarter of the machine is left to them, which is half of what they need.
  expect_from_both(ring(96, "fabric.nodes=128"), 1000 / 0.7);
}

TEST(Neighbours, DelayAMessageAtEachCableBetweenSwitches) {
  const Job job =
      make_job({.collective = "barrier",
                .ranks = 32,
                .set = {"fabric={topology: fat-tree, radix: 8}", "placement={production: yes, neighbour_delay: 1us}"}});
  EXPECT_EQ(job.machine->path(Rank{0}, Rank{3}).latency, Seconds(0));
  EXPECT_NEAR(in_us(job.machine->path(Rank{0}, Rank{4}).latency), 2, 1e-9);
}

TEST(Neighbours, AreNamedInTheOutputAndOneFlagAway) {
  const std::string call =
      "run --collective alltoall --algorithm pairwise --ranks 72 --ppn 1 --sizes 1MiB --engine flow";
  EXPECT_THAT(collsim(call).output, AllOf(HasSubstr("share the fabric"), HasSubstr("--empty-machine")));
  EXPECT_THAT(collsim(call + " --empty-machine").output, Not(HasSubstr("share the fabric")));
  const auto time = [&](const std::string& flags) {
    return collsim_json(call + flags)["rows"][0]["t_max_us"].get<double>();
  };
  EXPECT_GT(time(""), 1.3 * time(" --empty-machine"));
  EXPECT_EQ(time(" --set fabric.nodes=72"), time(" --empty-machine"));
}

TEST(BackgroundLoad, MoreOfItTakesMoreTime) {
  double before = 0;
  for (const int load : {25, 50, 75, 100}) {
    const double time =
        in_us(run_on_flow(make_job({.collective = "alltoall",
                                    .algorithm = "pairwise",
                                    .ranks = 16,
                                    .bytes = one_mb,
                                    .set = bare_links({"fabric={topology: fat-tree, radix: 8, nodes: 64}",
                                                       "placement.policy=scattered",
                                                       fmt::format("placement.background_load={}%", load)})}))
                  .max);
    EXPECT_GT(time, 1.05 * before) << load;
    before = time;
  }
}

// 64 ranks are exposed for 6 messages of 1 us each: once per interval of 384 us, so 1 - 1/e of the calls wait.
TEST(Detours, ACollectiveWaitsForTheUnluckiestRank) {
  const std::vector<std::string> noise{"node={detour: 10us, detour_interval: 384us}"};
  expect_from_both({.collective = "barrier", .algorithm = "dissemination", .ranks = 64, .set = noise},
                   6 + 10 * (1 - std::exp(-1.0)));
  expect_from_both({.collective = "sendrecv", .ranks = 64, .set = noise}, 1);
}

TEST(Detours, ComputationHidesThoseOfAStartedCall) {
  const Scratch folder;
  const auto time = [&](const std::string& steps) {
    return collsim_json(
               "run --platform ideal --ranks 64 --engine flow --set node.detour=100us --set node.detour_interval=100us "
               "--set messages.progress=background " +
               folder.write("w.yaml", "workload: [" + steps + "]"))["rows"][0]["t_max_us"]
        .get<double>();
  };
  EXPECT_NEAR(time("{collective: barrier}, {compute: 1ms}"), 1000 + 6 + 100 * (1 - std::exp(-3.84)), 0.1);
  EXPECT_NEAR(time("{collective: barrier, start: a}, {compute: 1ms}, {wait: a}"), 1000, 0.1);
}

// Each of 2 ranks on a node has 10 of the 20 connections. Of the 30 sends after its first, the last 20 miss, and the
// two ranks take turns. At most one of those stays on the node.
TEST(ConnectionCache, AnAllToAllPaysForThePeersBeyondIt) {
  JobSpec spec{
      .collective = "alltoall",
      .algorithm = "linear",
      .ranks = 32,
      .ppn = 2,
      .bytes = Bytes(1),
      .set = {"messages.one_at_a_time=no", "node={cores: 2, cached_connections: 20, connection_miss_time: 1ms}"}};
  expect_from_both(spec, 20 * 2 * 1000);
  for (const auto& [collective, algorithm] :
       {std::pair("alltoall", "bruck"), {"alltoall", "pairwise"}, {"scatter", "linear-nonblocking"}}) {
    spec.collective = collective;
    spec.algorithm = algorithm;
    EXPECT_LT(in_us(run_on_flow(make_job(spec)).max), 100) << algorithm;
  }
}

TEST(TodaysHardware, AnAllreduceOnManyCoresTakesAFewMicroseconds) {
  // ARCHER2 measures 5 us on 128 cores.
  EXPECT_LT(in_us(run_on_flow(make_job({.collective = "allreduce",
                                        .ranks = 192,
                                        .ppn = 192,
                                        .bytes = Bytes(8),
                                        .platform = "ndr-fat-tree",
                                        .set = {"node.cores=192"},
                                        .library = "openmpi-5"}))
                      .max),
            10);
}

TEST(TodaysHardware, PingPongGrowsWithTheSizeAndIsFasterOnAFasterLink) {
  const auto time = [](const std::string& platform, Bytes size) {
    return run_on_flow(
               make_job(
                   {.collective = "pingpong", .bytes = size, .platform = platform, .method = Method::Imb, .calls = 8}))
        .max;
  };
  for (Bytes size = 16 * KiB; size < 512 * KiB; size += 16 * KiB) {
    for (const std::string platform : {"hdr-fat-tree", "ndr-fat-tree"})
      EXPECT_LT(time(platform, size), time(platform, size + 16 * KiB)) << platform << size.value();
  }
  EXPECT_LT(time("ndr-fat-tree", 128 * KiB), 0.85 * time("hdr-fat-tree", 128 * KiB));
}

/// When each message ends, in units of a lone one. S1 is joined to S2, and S2 to S3. A sender's messages start
/// together.
std::vector<double> ends_of(const std::vector<int>& switch_of_host, const std::vector<std::pair<int, int>>& messages,
                            bool spreads) {
  std::string cables = "[S1, S2], [S2, S3]";
  std::string hosts;
  for (std::size_t host = 0; host < switch_of_host.size(); ++host) {
    hosts += fmt::format("h{}, ", host);
    cables += fmt::format(", [h{}, S{}]", host, switch_of_host[host]);
  }
  const Job job =
      make_job({.collective = "barrier",
                .ranks = static_cast<int>(switch_of_host.size()),
                .set = bare_links({fmt::format("fabric={{topology: imported, switches: [S1, S2, S3], hosts: [{}], "
                                               "cables: [{}], congestion_spreading: {}}}",
                                               hosts, cables, spreads ? "yes" : "no")})});
  std::vector<double> ends;
  for (const std::pair<int, int>& timed : messages) {
    const auto steps = [](std::vector<std::pair<int, int>> all, std::pair<int, int> clocked, int rank) -> Steps {
      const Region data{.size = one_mb};
      co_yield step::start_clock;
      for (const std::pair<int, int>& message : all) {
        if (message.first == rank) co_yield step::post_send(data, Rank{message.second});
        if (message.second == rank && message != clocked) co_yield step::post_receive(data, Rank{message.first});
      }
      if (clocked.second == rank) co_yield step::receive(data, Rank{clocked.first});
      co_yield step::stop_clock;
      co_yield step::wait_all();
    };
    const Monitor monitor;
    const Clocks clocks = play_on_flow(
        {.machine = *job.machine, .steps = [&](int rank) { return steps(messages, timed, rank); }, .monitor = monitor});
    ends.push_back(in_us(clocks.totals[timed.second]) / 1000);
  }
  return ends;
}

auto near(const std::vector<double>& expected) { return testing::Pointwise(testing::DoubleNear(0.01), expected); }

// Each output gives half to the input of its own switch's sender: 1/8, 1/8, 1/4 and 1/2, until the nearest has ended.
TEST(CongestionSpreading, TheParkingLotFavoursTheNearestSender) {
  EXPECT_THAT(ends_of({1, 1, 2, 3, 3}, {{0, 4}, {1, 4}, {2, 4}, {3, 4}}, true), near({4, 4, 3, 2}));
  EXPECT_THAT(ends_of({1, 1, 2, 3, 3}, {{0, 4}, {1, 4}, {2, 4}, {3, 4}}, false), near({4, 4, 4, 4}));
  EXPECT_THAT(ends_of({1, 1, 1, 2, 2}, {{0, 4}, {1, 4}, {2, 4}, {3, 4}}, true), near({4, 4, 4, 2}));
}

// The last message shares only a cable, or only its sender, with the incast.
TEST(CongestionSpreading, AnIncastHoldsUpItsVictims) {
  EXPECT_THAT(ends_of({1, 2, 2, 2, 1, 2}, {{0, 3}, {1, 3}, {2, 3}, {4, 5}}, true), near({3, 3, 3, 3}));
  EXPECT_THAT(ends_of({1, 2, 2, 2, 1, 2}, {{0, 3}, {1, 3}, {2, 3}, {4, 5}}, false), near({3, 3, 3, 1.5}));
  EXPECT_THAT(ends_of({1, 1, 1, 1, 1, 1}, {{0, 4}, {1, 4}, {2, 4}, {3, 4}, {0, 5}}, true), near({4, 4, 4, 4, 4}));
}

TEST(CongestionSpreading, LeavesAUniformAllToAllAloneAndIsRefusedWhereItCannotRun) {
  JobSpec spec{.collective = "alltoall",
               .algorithm = "linear",
               .ranks = 16,
               .bytes = one_mb,
               .set = bare_links({"fabric={topology: fat-tree, radix: 8, congestion_spreading: yes}"})};
  EXPECT_NEAR(in_us(run_on_flow(make_job(spec)).max), 15'000, 30);
  EXPECT_THAT(input_error([&] { std::ignore = simulate(make_job(spec), {.engine = Engine::Smpi}); }),
              HasSubstr("congestion_spreading"));
  spec.set.emplace_back("fabric.routing=adaptive");
  EXPECT_THAT(input_error([&] { std::ignore = make_job(spec); }), HasSubstr("static routes"));
}

}  // namespace
}  // namespace collsim::test
