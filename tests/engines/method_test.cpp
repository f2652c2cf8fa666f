
#include "engines/flow/flow_engine.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(Method, RepetitionsFollowImb) {
  EXPECT_EQ(imb_repetitions(32 * KiB), 1000);
  EXPECT_EQ(imb_repetitions(64 * KiB), 640);
  EXPECT_EQ(imb_repetitions(4 * MiB), 10);
  EXPECT_EQ(imb_repetitions(GiB), 1);
}

TEST(Method, AnOverlappingLoopIsReplayedForAWholeTurnOfTheRoot) {
  EXPECT_GE(calls_to_replay(Method::Imb3, Collective::Gatherv, KiB, 511), 512);
  EXPECT_EQ(calls_to_replay(Method::Imb3, Collective::Gatherv, 2 * MiB, 511), 20);
  EXPECT_EQ(calls_to_replay(Method::Single, Collective::Gatherv, KiB, 511), 1);
}

TEST(Method, TheBarrierBetweenCallsIsNotTimed) {
  for (const Method method : {Method::Imb, Method::Osu}) {
    const Timing timing = run_on_flow(make_job({.collective = "allgather",
                                                .algorithm = "ring",
                                                .ranks = 8,
                                                .ppn = 1,
                                                .bytes = Bytes(1000),
                                                .platform = "ideal",
                                                .set = {},
                                                .library = "openmpi-4.1",
                                                .root = 0,
                                                .method = method,
                                                .calls = 3}));
    EXPECT_NEAR(in_us(timing.max), 7 * 2, 1e-6);
    EXPECT_EQ(timing.messages, 8 * 7);
  }
}

TEST(Method, ARotatingRootOverlapsGathers) {
  // Once root r has the message of rank r + 1, that rank starts as the next root. It receives from the r ranks below
  // while root r receives from the P - r above, and needs both done. So a call adds max(r, P - r) messages: over whole
  // turns 3P/4, against the P - 1 of a lone call.
  const Timing timing = run_on_flow(make_job({.collective = "gatherv",
                                              .algorithm = "linear",
                                              .ranks = 64,
                                              .ppn = 1,
                                              .bytes = Bytes(1000),
                                              .platform = "ideal",
                                              .set = {},
                                              .library = "openmpi-4.1",
                                              .root = 0,
                                              .method = Method::Imb3,
                                              .calls = 640}));
  EXPECT_NEAR(in_us(timing.max), 48 * 2, 2.5);
}

Steps runner_or_sleeper(int rank, Bytes nap) {
  co_yield Step{.kind = Step::Kind::StartClock};
  for (int call = 0; call < 40; ++call) {
    if (rank == 1) co_yield step::copy({.size = nap}, {.size = nap});
    co_yield Step{.kind = Step::Kind::EndCall};
  }
  co_yield Step{.kind = Step::Kind::StopClock};
}

TEST(Method, NoRankRunsFarAhead) {
  // Rank 1 takes 1 us a call and rank 0 none. Rank 0 may start call 41 once rank 1 has ended call 41 - 16.
  const Job job = make_job({.collective = "barrier",
                            .algorithm = "auto",
                            .ranks = 2,
                            .ppn = 1,
                            .bytes = {},
                            .platform = "ideal",
                            .set = {"node.copy_bandwidth=1GB/s"}});
  const Clocks result = play_on_flow({*job.machine, [](int rank) { return runner_or_sleeper(rank, Bytes(1000)); }});
  EXPECT_NEAR(in_us(result.totals[0]), 41 - run_ahead_calls, 1e-6);
}

}  // namespace
}  // namespace collsim::test
