#include <rapidcheck.h>

#include "core/yaml.hpp"
#include "prediction/predict.hpp"
#include "programs/workload/workload.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

Job workload_job(const std::string& steps, JobSpec spec) {
  spec.collective = "allreduce";
  const Site site = site_of(make_job(spec));
  return {.machine = site.machine,
          .program = Workload(parse_yaml("w.yaml", "workload: " + steps).at("workload"), site.world, site.library)};
}

Timing workload_timing(const Job& job, Engine engine = Engine::Flow) {
  return simulate(job, {.engine = engine}).timing;
}

// On `ideal`, recursive doubling of 1000 bytes takes 2 us for each doubling of the group.
TEST(Workload, StepsAddUpOnHockneysMachine) {
  const Job job = workload_job(
      "[{compute: 30us}, {repeat: 3, steps: [{collective: allreduce, size: 1000, group: 4, algorithm: "
      "recursive-doubling},"
      " {collective: allreduce, size: 1000, stride: 2, algorithm: recursive-doubling}]}]",
      {.ranks = 16});
  for (const Engine engine : {Engine::Flow, Engine::Smpi, Engine::Hockney}) {
    const Timing timing = workload_timing(job, engine);
    const std::vector<Seconds>& times = timing.phases;
    EXPECT_NEAR(in_us(timing.max), 30 + 3 * (4 + 6), 0.01);
    EXPECT_NEAR(in_us(times[1]), 3 * 4, 0.01);
    EXPECT_NEAR(in_us(times[2]), 3 * 6, 0.01);
    EXPECT_NEAR(job.program->communication_share(timing), 0.5, 1e-3);
    EXPECT_EQ(timing.messages, 3 * 16 * (2 + 3));
  }
}

// Recursive doubling of 1000 bytes on 4 ranks takes 4 us.
TEST(Workload, ComputationHidesACallOnlyWithBackgroundProgress) {
  const std::string steps =
      "[{repeat: 2, steps: [{collective: allreduce, size: 1000, algorithm: recursive-doubling, start: a}, {compute: "
      "30us}, {wait: a}]}]";
  for (const Engine engine : {Engine::Flow, Engine::Smpi}) {
    const Timing hidden =
        workload_timing(workload_job(steps, {.ranks = 4, .set = {"messages.progress=background"}}), engine);
    EXPECT_NEAR(in_us(hidden.max), 2 * 30, 0.01);
    EXPECT_EQ(hidden.messages, 2 * 4 * 2);
    EXPECT_NEAR(in_us(workload_timing(workload_job(steps, {.ranks = 4}), engine).max), 2 * (30 + 4), 0.01);
  }
}

TEST(Workload, CallsInFlightShareTheNetworkAndProgressInOtherCalls) {
  const std::string one = "{collective: sendrecv, size: 64MiB}";
  const JobSpec spec{.ranks = 2, .platform = plain_fdr};
  const Seconds alone = workload_timing(workload_job("[" + one + "]", spec)).max;
  for (const Engine engine : {Engine::Flow, Engine::Smpi}) {
    const Timing both = workload_timing(
        workload_job("[{collective: sendrecv, size: 64MiB, start: a}, " + one + ", {wait: a}]", spec), engine);
    EXPECT_NEAR(both.phases[1] / alone, 2, 0.01);
    EXPECT_LT(both.phases[2] / alone, 0.01);
  }
}

TEST(Workload, TheEnginesAgreeOnCallsInFlight) {
  const std::string steps =
      "[{collective: alltoall, size: 20KiB, start: a}, {repeat: 2, steps: [{collective: bcast, size: 100, root: 3, "
      "start: b}, "
      "{compute: 50us, spread: 30%}, {collective: allreduce, size: 8}, {wait: b}]}, {collective: halo, size: 1KiB, "
      "start: b}, {wait: [a, b]}]";
  for (const std::string library : {"openmpi-4.1", "mpich-4", "intelmpi"}) {
    for (const std::string progress : {"in-calls", "background"}) {
      const Job job = workload_job(steps, {.ranks = 12,
                                           .ppn = 4,
                                           .platform = "edr-fat-tree",
                                           .set = {"messages.progress=" + progress},
                                           .library = library});
      EXPECT_NEAR(workload_timing(job, Engine::Smpi).max / workload_timing(job).max, 1, 0.02)
          << library << ' ' << progress;
    }
  }
}

TEST(Workload, AGpusCollectiveRunsBesideItsComputation) {
  const JobSpec spec{.ranks = 16, .ppn = 8, .platform = "dgx-a100", .library = "nccl"};
  const Seconds alone = workload_timing(workload_job("[{collective: allreduce, size: 64MiB}]", spec)).max;
  const std::string start = "[{collective: allreduce, size: 64MiB, start: a}, ";
  EXPECT_NEAR(workload_timing(workload_job(start + "{wait: a}]", spec)).max / alone, 1, 1e-6);
  EXPECT_NEAR(in_us(workload_timing(workload_job(start + "{compute: 50ms}, {wait: a}]", spec)).max), 50'000, 1);
}

TEST(Workload, AHaloExchangeSendsOneFaceToEachNeighbour) {
  const auto timing = [](const std::string& more) {
    return workload_timing(workload_job("[{collective: halo, size: 1000, " + more + "}]", {.ranks = 24}));
  };
  EXPECT_EQ(timing("grid: [4, 3, 2]").messages, 24 * 6);
  EXPECT_NEAR(in_us(timing("grid: 3").max), 6 * 2, 0.01);
  // A grid of 6 x 4 has 5 x 4 + 6 x 3 inner edges.
  EXPECT_EQ(timing("grid: 2, periodic: no").messages, 2 * (5 * 4 + 6 * 3));
}

TEST(Workload, ComputeTimesSpreadEvenlyOverTheRanks) {
  const Timing timing = workload_timing(workload_job("[{compute: 100us, spread: 20%}]", {.ranks = 2000}));
  EXPECT_NEAR(in_us(timing.min), 80, 0.2);
  EXPECT_NEAR(in_us(timing.max), 120, 0.2);
  EXPECT_NEAR(in_us(timing.mean), 100, 1);
}

TEST(Workload, EachStartNeedsOneWait) {
  const std::string start = "{collective: barrier, start: a}";
  for (const auto& [steps, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[" + start + "]", "no later step waits for 'a'"},
           {"[{wait: a}]", "no earlier step has 'start: a'"},
           {"[{repeat: 2, steps: [" + start + "]}, {wait: a}]", "starts again before"},
           {"[" + start + ", {wait: a, repeat: 2}]", "has been waited for already"},
           {"[{collective: halo, size: 8, grid: [3, 3]}]", "this grid has 9 ranks"},
           {"[{collective: bcast, size: 8, grid: 2}]", "only for 'collective: halo'"}}) {
    EXPECT_THAT(input_error([&] { static_cast<void>(workload_job(steps, {.ranks = 4})); }),
                AllOf(HasSubstr("w.yaml:1"), HasSubstr(cause)));
  }
}

// With 4 ranks a node and a stride of 4, four pairs of ranks share each adapter, so large messages take four times as
// long.
TEST(Workload, GroupsRunAtOnceAndShareTheNetwork) {
  const std::string steps = "[{collective: sendrecv, size: 64MiB, group: 2, stride: STRIDE}]";
  const Seconds alone =
      workload_timing(workload_job(replaced(steps, "STRIDE", "1"), {.ranks = 2, .platform = "fdr-fat-tree"})).max;
  const Seconds together =
      workload_timing(workload_job(replaced(steps, "STRIDE", "4"), {.ranks = 8, .ppn = 4, .platform = "fdr-fat-tree"}))
          .max;
  EXPECT_NEAR(together / alone, 4, 0.01);
}

TEST(Workload, AGroupsMessagesStayInsideIt) {
  EXPECT_TRUE(rc::check([] {
    const int size = *rc::gen::inRange(1, 7);
    const int stride = *rc::gen::inRange(1, 5);
    const int ranks = size * stride * *rc::gen::inRange(1, 4);
    const std::string collective =
        *rc::gen::element<std::string>("allreduce", "alltoall", "bcast", "exchange", "gatherv");
    const Job job =
        workload_job(fmt::format("[{{collective: {}, size: 100, group: {}, stride: {}}}]", collective, size, stride),
                     {.ranks = ranks, .ppn = 3, .platform = "fdr-fat-tree", .library = "mpich"});
    for (int rank = 0; rank < ranks; ++rank) {
      Steps steps = job.program->steps(job.machine.get(), rank);
      while (const Step* next = steps.next()) {
        const int to = static_cast<int>(next->to);
        RC_ASSERT(!next->sends() || (to % stride == rank % stride && to / (size * stride) == rank / (size * stride)));
      }
    }
    RC_ASSERT((workload_timing(job).messages > 0) == (size > 1));
  }));
}

TEST(Workload, ItsWorkCountsThePairsOfEveryGroup) {
  const Job job = workload_job("[{collective: alltoall, size: 8, stride: 512, algorithm: pairwise}]", {.ranks = 2048});
  EXPECT_EQ(job.program->work().distinct_pairs, 2048 * 3);
}

// On `ideal`, a message of 1000 bytes takes 2 us.
TEST(DifferentRanks, DoOnlyTheirOwnSteps) {
  const Job job = workload_job(
      "[{compute: [10us, 20us, 30us, 40us], ranks: even}, {ranks: 4-last, steps: [{compute: 5us, ranks: odd},"
      " {collective: allreduce, size: 1000, group: 2, algorithm: recursive-doubling}]}]",
      {.ranks = 8});
  // Ranks 0 to 3 take 10, 0, 20 and 0 us. The pairs 4-5 and 6-7 meet after 30 and 40 us.
  for (const Engine engine : {Engine::Flow, Engine::Smpi}) {
    const Timing timing = workload_timing(job, engine);
    EXPECT_NEAR(in_us(timing.max), 42, 0.01);
    EXPECT_NEAR(in_us(timing.min), 0, 0.01);
    EXPECT_NEAR(in_us(timing.mean), (10 + 20 + 2 * 32 + 2 * 42) / 8.0, 0.01);
    EXPECT_EQ(timing.messages, 4);
  }
  EXPECT_NEAR(in_us(workload_timing(job, Engine::Hockney).max), 42, 0.01);
  EXPECT_EQ(workload_timing(job, Engine::Hockney).messages, 4);
}

TEST(DifferentRanks, APipelineFillsAndThenMovesOneStageAtATime) {
  const Job job = workload_job(
      "[{repeat: 5, steps: [{receive: 1000, from: -1}, {compute: 10us}, {send: 1000, to: +1}]}]", {.ranks = 4});
  // The first item takes 4 computations and 3 messages. Each further one costs an inner rank 2 + 10 + 2 us.
  for (const Engine engine : {Engine::Flow, Engine::Smpi}) {
    const Timing timing = workload_timing(job, engine);
    EXPECT_NEAR(in_us(timing.max), 4 * 10 + 3 * 2 + 4 * 14, 0.01);
    EXPECT_EQ(timing.messages, 5 * 3);
  }
}

TEST(DifferentRanks, PostedReceivesAndSendsAreASendrecv) {
  const std::string shift =
      "[{receive: 1MiB, from: -1, periodic: yes, start: in}, {send: 1MiB, to: +1, periodic: yes}, {wait: in}]";
  const JobSpec spec{.ranks = 6, .ppn = 2, .platform = "edr-fat-tree"};
  const Seconds pattern = workload_timing(workload_job("[{collective: sendrecv, size: 1MiB}]", spec)).max;
  for (const Engine engine : {Engine::Flow, Engine::Smpi})
    EXPECT_NEAR(workload_timing(workload_job(shift, spec), engine).max / pattern, 1, 0.001);
  const JobSpec gpus{.ranks = 16, .ppn = 8, .platform = "dgx-h100", .library = "nccl"};
  EXPECT_NEAR(workload_timing(workload_job(replaced(shift, "1MiB", "1GiB"), gpus)).max /
                  workload_timing(workload_job("[{collective: sendrecv, size: 1GiB, algorithm: p2p}]", gpus)).max,
              1, 0.01);
}

TEST(DifferentRanks, ADeadlockNamesItsStepAndRanks) {
  const Job job = workload_job(
      "[{compute: 1us},\n {name: swap, ranks: 1-2, send: 1MiB, to: 1-2},\n {ranks: 1-2, receive: 1MiB, from: 1-2}]",
      {.ranks = 4, .platform = "edr-fat-tree"});
  for (const Engine engine : {Engine::Flow, Engine::Smpi, Engine::Auto})
    EXPECT_THAT(input_error([&] { workload_timing(job, engine); }),
                AllOf(HasSubstr("deadlock"), HasSubstr("ranks 1, 2 in the step 'swap' (w.yaml:2")));
}

TEST(DifferentRanks, MistakesAreNamed) {
  for (const auto& [steps, cause] : std::map<std::string, std::string>{
           {"{receive: 8, from: 0, ranks: 1}", "rank 0 sends 0 messages of 8 B to rank 1, which receives 1"},
           {"{send: 8, to: +1}, {receive: 16, from: -1}", "rank 0 sends 1 message of 8 B to rank 1, which receives 0"},
           {"{send: 8}", "'to' is missing"},
           {"{send: 8, to: [+1, -1]}", "write a step for each"},
           {"{compute: [1us, 2us], ranks: [3, 0]}", "not in ascending order"},
           {"{compute: 1us, ranks: 3-1}", "write 1-3"},
           {"{send: 8, to: 4}", "to: '4'"},
           {"{compute: 1us, ranks: some}", "'some' is not a rank"},
           {"{compute: [1us, 2us]}", "one for each of the step's 4 ranks"},
           {"{ranks: 0, steps: [{compute: 1us, ranks: 1}]}", "none of these is among"},
           {"{collective: barrier, start: a}, {wait: a, ranks: 0}", "every rank that starts 'a'"},
           {"{collective: gatherv, counts: [1, 2]}", "2 sizes for a group of 4"},
           {"{collective: gather, counts: [1, 2, 3, 4]}", "equal blocks"},
           {"{collective: halo, size: 8, grid: 2, edge: 4}", "3 dimensions"},
           {"{collective: halo, size: 8, corner: 16}", "larger than a face"}})
    EXPECT_THAT(input_error([&, &given = steps] { workload_job("[" + given + "]", {.ranks = 4}); }), HasSubstr(cause));
}

// The root of a linear gatherv receives the other three blocks one after the other.
TEST(DifferentRanks, CountsGiveEachItsBlock) {
  const Job job =
      workload_job("[{collective: gatherv, counts: [0, 1000, 5000, 2000], group: 4, algorithm: linear}]", {.ranks = 8});
  for (const Engine engine : {Engine::Flow, Engine::Smpi})
    EXPECT_NEAR(in_us(workload_timing(job, engine).max), 3 + 8, 0.01);
}

TEST(DifferentRanks, AHaloHasSixFacesTwelveEdgesAndEightCorners) {
  const std::string halo = "[{collective: halo, size: 4000, edge: 2000, corner: 1000, grid: [3, 3, 3]";
  for (const Engine engine : {Engine::Flow, Engine::Smpi, Engine::Hockney}) {
    const Timing timing = workload_timing(workload_job(halo + "}]", {.ranks = 27}), engine);
    EXPECT_EQ(timing.messages, 27 * 26);
    EXPECT_NEAR(in_us(timing.max), 6 * 5 + 12 * 3 + 8 * 2, 0.01);
  }
  // Along a side of 3 there are 7 ordered pairs of ranks at most one apart, 3 of them a rank with itself.
  EXPECT_EQ(workload_timing(workload_job(halo + ", periodic: no}]", {.ranks = 27})).messages, 7 * 7 * 7 - 27);
}

TEST(DifferentRanks, TheRangeIsThatOfTheCallsOnTheCriticalPath) {
  const JobSpec spec{.ranks = 4, .platform = "edr-fat-tree"};
  const auto spread_of = [&](const std::string& steps) {
    const Prediction row = predict(workload_job(steps, spec), {.engine = Engine::Flow});
    return in_us(row.timing.max * (row.adjustment.value_or(Adjustment()).high - 1));
  };
  const std::string call = "{collective: allreduce, size: 1MiB}";
  EXPECT_NEAR(spread_of("[{compute: 1ms, ranks: even}, {compute: 1ms, ranks: odd}, " + call + "]") /
                  spread_of("[" + call + "]"),
              1, 0.01);
}

TEST(Workload, ABufferIsDividedAmongTheGroup) {
  const Job job = workload_job("[{collective: alltoall, buffer: 1MiB, stride: 4}, {collective: bcast, buffer: 1MiB}]",
                               {.ranks = 32});
  EXPECT_EQ(job.program->phases()[0].call.value_or(TimedCall()).size, 128 * KiB);
  EXPECT_EQ(job.program->phases()[1].call.value_or(TimedCall()).size, MiB);
}

TEST(Workload, MistakesAreNamed) {
  for (const auto& [steps, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[]", "expected a list of steps"},
           {"[{collective: bcast}]", "give either 'size'"},
           {"[{collective: bcast, size: 8, compute: 1ms}]", "exactly one of"},
           {"[{collective: bcast, size: 8, group: 5}]", "multiple of 5 ranks, and the step runs on 12"},
           {"[{collective: bcast, size: 8, group: 4, root: 4}]", "root"},
           {"[{collective: bcast, size: 8, gruop: 4}]", "group"},
           {"[{compute: 1ms, group: 4}]", "group"},
           {"[{collective: pingpong, size: 8}]", "benchmark of pairs"},
           {"[{collective: osu_mbw_mr, size: 8}]", "benchmark of pairs"},
           {"[{collective: allgather, size: 8, algorithm: two-ranks}]", "needs exactly 2 ranks"},
           {"[{collective: allgather, size: 8, algorithm: recursive-doubling, group: 6}]", "the group has 6"},
           {"[{repeat: 1000, steps: [{compute: 1ms, repeat: 1000}]}]", "limit of 100000 steps"}}) {
    EXPECT_THAT(input_error([&text = steps] { workload_job(text, {.ranks = 12}); }),
                AllOf(HasSubstr("w.yaml:1"), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace collsim::test
