// Each mechanism alone, on `ideal` without Hockney's rule: 1 us and 1 GB/s between nodes, and nothing else costs.

#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

class Mechanism : public testing::Test {
 protected:
  /// A library whose eager limits are 2000 bytes.
  [[nodiscard]] std::string library_with(const std::string& transport) {
    return folder_.write(fmt::format("library{}.yaml", ++libraries_),
                         "format_version: 1\nbased_on: openmpi-1.6\neager_below: {intra_node: 2000, inter_node: 2000}\n"
                         "transport: " +
                             transport);
  }

  static void expect_time(JobSpec spec, double microseconds) {
    spec.set.insert(spec.set.begin(), {"messages.one_at_a_time=no", "messages.library_transport=yes", "node.cores=8"});
    const Job job = make_job(spec);
    EXPECT_NEAR(in_us(run_on_flow(job).max), microseconds, 1e-3 * microseconds);
    EXPECT_NEAR(in_us(run_on_smpi(job).max), microseconds, 1e-3 * microseconds);
  }

 private:
  Scratch folder_;
  int libraries_ = 0;
};

constexpr Bytes million_bytes{1'000'000};

TEST_F(Mechanism, EachSocketHasItsShareOfStream) {
  // A third of 12 GB/s is payload, and each of two sockets has half of that. Four ranks on one socket shift 1 MB each.
  const std::vector<std::string> set{"node.sockets=2", "node.stream_bandwidth=12GB/s", "node.cache=0",
                                     "node.copy_bandwidth=1000GB/s"};
  expect_time({.collective = "sendrecv", .ranks = 4, .ppn = 4, .bytes = million_bytes, .set = set}, 1 + 2000);
  expect_time({.collective = "sendrecv", .ranks = 8, .ppn = 8, .bytes = million_bytes, .set = set}, 1 + 2000);
}

TEST_F(Mechanism, AMessageBetweenSocketsTakesTheirLink) {
  expect_time({.collective = "pingpong",
               .ppn = 2,
               .bytes = million_bytes,
               .set = {"node.cores=2", "node.sockets=2", "node.socket_bandwidth=2GB/s", "node.socket_latency=9us"}},
              1 + 9 + 500);
}

TEST_F(Mechanism, ACollectivePaysForItsCallAndAPingPongDoesNot) {
  const std::vector<std::string> set{"messages.call_overhead=7us"};
  expect_time({.collective = "bcast", .algorithm = "linear", .bytes = Bytes(1000), .set = set}, 7 + 1 + 1);
  expect_time({.collective = "pingpong", .bytes = Bytes(1000), .set = set}, 1 + 1);
}

TEST_F(Mechanism, OnlyTheFirstSendOfAStreamIsALoneOne) {
  const std::vector<std::string> set{"messages.inter_node.lone_send_overhead=64us"};
  expect_time({.collective = "pingpong", .bytes = Bytes(1000), .set = set}, 64 + 1 + 1);
  // The window of 64 messages pays once, and so does its answer.
  expect_time({.collective = "uniband", .bytes = Bytes(984), .set = set}, (2 * 64 + 64 + 0.984 + 1.001) / 64);
}

TEST_F(Mechanism, EachFurtherRankOnANodeDelaysEveryMessage) {
  // Four ranks per node shift 1 byte each. Within a node nothing else costs more than between two.
  JobSpec spec{.collective = "sendrecv",
               .ranks = 8,
               .ppn = 4,
               .bytes = Bytes(1),
               .set = {"messages.poll_latency=100us"},
               .library = "openmpi-1.6"};
  expect_time(spec, 3 * 100 + 1);
  // Under UCX, all senders share one queue.
  spec.library = "openmpi-4.1";
  expect_time(spec, 100 + 1);
}

TEST_F(Mechanism, AMessageIsSlowerWhileItsSenderReceives) {
  const std::vector<std::string> set{"node.duplex_efficiency=80%"};
  expect_time({.collective = "sendrecv", .bytes = million_bytes, .set = set}, 1 + 1250);
  expect_time({.collective = "pingpong", .bytes = million_bytes, .set = set}, 1 + 1000);
}

TEST_F(Mechanism, AMessageToAnotherPeerThanTheLastHoldsTheAdapter) {
  // The root's nine short messages share its adapter, and all but the first take 500 us of it.
  const auto time_with = [](const std::string& collective, const std::string& switch_time) {
    return in_us(run_on_flow(make_job({.collective = collective,
                                       .algorithm = collective == "scatter" ? "linear" : "auto",
                                       .ranks = 10,
                                       .bytes = Bytes(8),
                                       .set = {"messages.one_at_a_time=no", "node.peer_switch_time=" + switch_time}}))
                     .max);
  };
  EXPECT_NEAR(time_with("scatter", "500us"), 8 * 500, 500);
  EXPECT_EQ(time_with("uniband", "500us"), time_with("uniband", "0"));
}

TEST_F(Mechanism, ARendezvousIsSplitOverAsManyRailsAsTheLibraryUses) {
  const std::string library = library_with("{inter_node: {rails: 2, split_from: 500000}}");
  expect_time({.collective = "pingpong", .bytes = million_bytes, .library = library}, 1 + 1000);
  expect_time({.collective = "pingpong", .bytes = million_bytes, .set = {"fabric.adapters=2"}, .library = library},
              1 + 500);
  expect_time({.collective = "pingpong", .bytes = million_bytes, .set = {"fabric.adapters=4"}, .library = library},
              1 + 500);
  expect_time({.collective = "pingpong", .bytes = Bytes(400'000), .set = {"fabric.adapters=2"}, .library = library},
              1 + 400);
}

TEST_F(Mechanism, UnequalRailsCarrySharesByTheirRates) {
  const std::string library = library_with("{inter_node: {rails: 2, split_from: 500000}}");
  // UCX keeps a rail that has a quarter of the best one's rate, and drops a slower one.
  for (const auto& [speed, gigabytes] : {std::pair("50%", 1.5), {"25%", 1.25}, {"20%", 1.0}}) {
    expect_time(
        {.collective = "pingpong",
         .bytes = million_bytes,
         .set = {"fabric.adapters=2", "faults.slow_cables=[node0~leaf0]", fmt::format("faults.speed={}", speed)},
         .library = library},
        1 + 1000 / gigabytes);
  }
}

TEST_F(Mechanism, TheMessageRateLimitsManyMessagesButNotOne) {
  const std::vector<std::string> set{"node.message_rate=2M/s"};
  expect_time({.collective = "bcast", .algorithm = "linear", .bytes = Bytes(8), .set = set}, 1.008);
  // Each of 40 messages takes 0.5 us of the root's adapter, of which the latency hides all but one payload's time.
  expect_time({.collective = "bcast", .algorithm = "linear", .ranks = 41, .bytes = Bytes(8), .set = set},
              1.008 + 39 * 0.5);
}

TEST_F(Mechanism, MessagesInOrderMakeAPipeline) {
  // Ten eager segments of 1 us each, envelope included, pass three hops. Out of order, all ten end together on each.
  const auto chain = [](const std::string& in_order) {
    return JobSpec{.collective = "bcast",
                   .algorithm = "pipeline:segment=984",
                   .ranks = 4,
                   .bytes = Bytes(9840),
                   .set = {"messages.in_order=" + in_order}};
  };
  expect_time(chain("yes"), 3 * 1.984 + 9);
  expect_time(chain("no"), 3 * (0.984 + 10));
}

TEST_F(Mechanism, OneListOfPostedReceivesIsSearchedHalfwayOnAverage) {
  // The root posts 8 receives, and passes over 0 + 1/2 + ... + 7/2 others.
  const auto gather = [&](const std::string& queues) {
    return JobSpec{.collective = "alltoall",
                   .algorithm = "linear",
                   .ranks = 9,
                   .bytes = Bytes(4),
                   .set = {"messages.match_overhead=100us", "fabric.link=1000GB/s"},
                   .library = library_with("{inter_node: {match_queues: " + queues + "}}")};
  };
  expect_time(gather("1"), 1 + 14 * 100);
  expect_time(gather("0"), 1);
}

TEST_F(Mechanism, TheTransportSaysWhichCopiesAnEagerMessageNeeds) {
  const std::vector<std::string> set{"messages.inter_node.eager_copy_in=100MB/s"};
  const std::string library = library_with("{inter_node: {inline_below: 500, zero_copy_from: 1500}}");
  expect_time({.collective = "pingpong", .bytes = Bytes(400), .set = set, .library = library}, 1.4);
  expect_time({.collective = "pingpong", .bytes = Bytes(1000), .set = set, .library = library}, 10 + 2);
  expect_time({.collective = "pingpong", .bytes = Bytes(1500), .set = set, .library = library}, 2.5);
}

TEST_F(Mechanism, OnlyABlockingSendStaysEagerUpToItsOwnLimit) {
  const std::vector<std::string> set{"messages.inter_node.handshake=50us"};
  const std::string library = library_with("{inter_node: {blocking_eager_below: 8000}}");
  expect_time({.collective = "pingpong", .bytes = Bytes(4000), .set = set, .library = library}, 1 + 4);
  expect_time({.collective = "bcast", .algorithm = "linear", .bytes = Bytes(4000), .set = set, .library = library},
              1 + 50 + 4);
}

TEST_F(Mechanism, WithoutSingleCopyARendezvousInANodeMovesTwice) {
  for (const auto& [answer, copies] : {std::pair("yes", 1), {"no", 2}})
    expect_time({.collective = "pingpong",
                 .ppn = 2,
                 .bytes = million_bytes,
                 .set = {"node.copy_bandwidth=1GB/s"},
                 .library = library_with(fmt::format("{{intra_node: {{single_copy: {}}}}}", answer))},
                1 + copies * 1000);
}

TEST_F(Mechanism, ASharedMemoryBcastCopiesInOnceAndOutAtOnce) {
  for (const int ranks : {2, 8})
    expect_time({.collective = "bcast",
                 .algorithm = "shared-memory",
                 .ranks = ranks,
                 .ppn = ranks,
                 .bytes = Bytes(8000),
                 .set = {"node.copy_bandwidth=1GB/s", "messages.intra_node.send_overhead=7us"}},
                8 + 1 + 8);
}

TEST_F(Mechanism, SharpTakesOneMessagesTimeOnAnyNumberOfNodes) {
  for (const int ranks : {4, 50}) {
    for (const std::string collective : {"bcast", "reduce"})
      expect_time({.collective = collective,
                   .algorithm = "sharp",
                   .ranks = ranks,
                   .bytes = Bytes(8000),
                   .set = {"fabric.sharp=yes"}},
                  1 + 8);
    // In 16 pieces, of which the last has yet to come down.
    expect_time({.collective = "allreduce",
                 .algorithm = "sharp",
                 .ranks = ranks,
                 .bytes = million_bytes,
                 .set = {"fabric.sharp=yes"}},
                1 + 1000 * 17.0 / 16);
  }
}

TEST_F(Mechanism, BrucksAlltoallPacksBlockByBlock) {
  const auto time_with = [](const std::string& overhead) {
    return in_us(run_on_flow(make_job({.collective = "alltoall",
                                       .algorithm = "bruck",
                                       .ranks = 16,
                                       .bytes = Bytes(4),
                                       .set = {"node.pack_overhead=" + overhead}}))
                     .max);
  };
  // Each of four rounds packs and unpacks 8 blocks, and all 16 are put in order at the end.
  EXPECT_NEAR(time_with("1us") - time_with("0"), 4 * 2 * 8 + 16, 1e-6);
}

TEST_F(Mechanism, UnibandSendsAWindowAndWaitsForOneByte) {
  // 64 messages of 984 + 16 bytes, the latency less one envelope, and the answer.
  for (const std::string collective : {"uniband", "biband"})
    expect_time({.collective = collective, .bytes = Bytes(984)}, (64 + 0.984 + 1.001) / 64);
}

}  // namespace
}  // namespace collsim::test
