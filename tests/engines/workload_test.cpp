#include <rapidcheck.h>

#include "core/yaml.hpp"
#include "prediction/predict.hpp"
#include "programs/workload.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

WorkloadJob workload_job(const std::string& steps, JobSpec spec) {
  spec.collective = "allreduce";
  const Site site = site_of(make_job(spec));
  return {.machine = site.machine,
          .program = Workload(parse_yaml("w.yaml", "workload: " + steps).at("workload"), site.world, site.library)};
}

Timing workload_timing(const WorkloadJob& job, Engine engine = Engine::Flow) {
  return simulate(job, {.engine = engine}).timing;
}

// On `ideal`, recursive doubling of 1000 bytes takes 2 us for each doubling of the group.
TEST(Workload, StepsAddUpOnHockneysMachine) {
  const WorkloadJob job = workload_job(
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
    EXPECT_NEAR(job.program.communication_share(timing), 0.5, 1e-3);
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
      const WorkloadJob job = workload_job(steps, {.ranks = 12,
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
    const WorkloadJob job =
        workload_job(fmt::format("[{{collective: {}, size: 100, group: {}, stride: {}}}]", collective, size, stride),
                     {.ranks = ranks, .ppn = 3, .platform = "fdr-fat-tree", .library = "mpich"});
    for (int rank = 0; rank < ranks; ++rank) {
      Steps steps = job.program.steps(job.machine.get(), rank);
      while (const Step* next = steps.next()) {
        const int to = static_cast<int>(next->to);
        RC_ASSERT(!next->sends() || (to % stride == rank % stride && to / (size * stride) == rank / (size * stride)));
      }
    }
    RC_ASSERT((workload_timing(job).messages > 0) == (size > 1));
  }));
}

TEST(Workload, ItsWorkCountsThePairsOfEveryGroup) {
  const WorkloadJob job =
      workload_job("[{collective: alltoall, size: 8, stride: 512, algorithm: pairwise}]", {.ranks = 2048});
  EXPECT_EQ(job.program.work().distinct_pairs, 2048 * 3);
}

TEST(Workload, ABufferIsDividedAmongTheGroup) {
  const WorkloadJob job = workload_job(
      "[{collective: alltoall, buffer: 1MiB, stride: 4}, {collective: bcast, buffer: 1MiB}]", {.ranks = 32});
  EXPECT_EQ(job.program.entries()[0].operation.value_or(Operation()).bytes, 128 * KiB);
  EXPECT_EQ(job.program.entries()[1].operation.value_or(Operation()).bytes, MiB);
}

TEST(Workload, MistakesAreNamed) {
  for (const auto& [steps, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[]", "expected a list of steps"},
           {"[{collective: bcast}]", "give either 'size'"},
           {"[{collective: bcast, size: 8, compute: 1ms}]", "exactly one of"},
           {"[{collective: bcast, size: 8, group: 5}]", "multiple of 5 ranks, and the job has 12"},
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
