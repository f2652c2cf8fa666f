#include <algorithm>

#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "prediction/predict.hpp"
#include "simulation/approximation.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::vector<int> rounds_of(int count, int most) {
  std::vector<int> rounds;
  for (const int round : Rounds(count, most)) rounds.push_back(round);
  return rounds;
}

TEST(Rounds, AreAllOrAnAscendingSampleOfTheAskedSize) {
  EXPECT_THAT(rounds_of(4, all_rounds), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(rounds_of(4, 0), IsEmpty());
  for (int count = 1; count < 400; count += 7) {
    for (int most = 1; most < count; most += 5) {
      const std::vector<int> rounds = rounds_of(count, most);
      ASSERT_EQ(std::ssize(rounds), most);
      ASSERT_EQ(std::ranges::adjacent_find(rounds, std::greater_equal<>()), rounds.end()) << count << ' ' << most;
      ASSERT_GE(rounds.front(), 1);
      ASSERT_LE(rounds.back(), count);
    }
  }
}

TEST(Approximation, ScalesASampleUpToTheClosedForm) {
  // On `ideal` every round costs the same, so nothing is lost. The bcast also has a scatter, which is not sampled.
  for (const auto& [collective, algorithm] : {std::pair("allgather", "ring"),
                                              {"allgather", "neighbor-exchange"},
                                              {"alltoall", "pairwise"},
                                              {"alltoall", "pairwise-xor"},
                                              {"allreduce", "ring"},
                                              {"reduce_scatter", "pairwise"},
                                              {"bcast", "scatter-ring"}}) {
    Job job = make_job({.collective = collective, .algorithm = algorithm, .ranks = 128, .ppn = 1, .bytes = 64 * KiB});
    const Timing exact = run_on_flow(job);
    ASSERT_TRUE(job.program->plan_replay(12).is_sample) << algorithm;
    EXPECT_LT(run_on_flow(job).messages, exact.messages / 4) << algorithm;
    const Timing sampled = run_and_extrapolate(job, Engine::Flow);
    EXPECT_NEAR(sampled.max / exact.max, 1, 0.01) << collective << ' ' << algorithm;
    EXPECT_EQ(sampled.messages, exact.messages) << algorithm;
    EXPECT_NEAR(run_and_extrapolate(job, Engine::Smpi).max / sampled.max, 1, 1e-4) << algorithm;
  }
}

TEST(Approximation, IsOptInAndSaysSo) {
  const Job small = make_job({.collective = "allgather", .algorithm = "ring", .ranks = 64, .ppn = 1, .bytes = KiB});
  EXPECT_FALSE(simulate(small, {.engine = Engine::Flow, .approximate = true}).is_approximate);
  // 8191 x (1 us + 1000 ns)
  const ProcessResult result =
      collsim("run --platform ideal --collective allgather --algorithm ring --ranks 8192 --sizes 1000 --approximate");
  EXPECT_THAT(result.output, AllOf(HasSubstr("≈16.38 ms"), HasSubstr("scaled up from a sample")));
}

TEST(Approximation, SamplesTheRoundsAndRepeatsOfAWorkload) {
  const Scratch scratch;
  const std::string file = scratch.write("w.yaml", R"(platform: ideal
ranks: 128
workload:
  - repeat: 1000
    steps: [{collective: allgather, algorithm: ring, size: 1000}, {compute: 46us}]
)");
  // 1000 x (127 x (1 us + 1000 ns) + 46 us)
  const nlohmann::json row = collsim_json("run " + file + " --approximate --engine flow")["rows"][0];
  EXPECT_TRUE(row["approximate"].get<bool>());
  EXPECT_NEAR(row["t_max_us"].get<double>(), 300'000, 1);
}

}  // namespace
}  // namespace collsim::test
