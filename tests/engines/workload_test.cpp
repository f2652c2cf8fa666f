#include <rapidcheck.h>

#include "core/yaml.hpp"
#include "prediction/predict.hpp"
#include "programs/workload.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

WorkloadJob workload_job(const std::string& steps, JobSpec spec) {
  spec.collective = "barrier";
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
