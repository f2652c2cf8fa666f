#include "simulation/model_version.hpp"
#include "simulation/simulate.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

// These pin the program's own results, so that no change of the model's times or of the solver's work lands unseen.
struct FixedJob {
  JobSpec spec;
  double microseconds = 0;
  std::int64_t events = 0;
  std::int64_t rate_updates = 0;
  std::vector<Shortcut> shortcuts;
};

constexpr int version_of_these_times = 3;

std::vector<FixedJob> fixed_jobs() {
  using enum Shortcut;
  return {
      {{"allgather", "ring", 1024, 16, KiB, "fdr-fat-tree"}, 1498.89, 196608, 181536, {SteadyState}},
      {{"allgather", "ring", 256, 16, 64 * KiB, "fdr-fat-tree"}, 16950.4, 130560, 129248},
      {{"alltoall", "linear", 256, 32, KiB, "edr-fat-tree"}, 1553.38, 131072, 125121, {CrowdedLinks}},
      {{"bcast", "binary:segment=8KiB", 1024, 16, 4 * MiB, "fdr-fat-tree"}, 32174.2, 114576, 167213, {SteadyState}},
      {{"alltoall", "pairwise", 128, 2, MiB, "hdr-fat-tree", {"fabric.oversubscription=3"}}, 45260.7, 32512, 63359},
      {{"alltoall", "pairwise", 64, 1, MiB, "hdr-fat-tree", {"fabric.topology=dragonfly+"}},
       4627.86,
       8064,
       30450,
       {CrowdedLinks}},
      {{"allreduce", "recursive-doubling", 4096, 64, Bytes(8), "ndr-fat-tree"}, 38.7462, 3072, 2304, {Symmetry}},
      {{"allreduce", "ring-simple", 32, 8, 16 * GiB, "dgx-h100", {}, "nccl"}, 93616.2, 339232, 126976, {MergedSlices}}};
}

TEST(FixedJobs, KeepTheirTimesAndTakeNoMoreWork) {
  constexpr double leeway = 1.1;
  EXPECT_EQ(model_version, version_of_these_times) << "record the new version's times here";
  for (const FixedJob& fixed : fixed_jobs()) {
    SCOPED_TRACE(fixed.spec.collective + " " + fixed.spec.algorithm + " on " + fixed.spec.platform);
    const Outcome outcome = simulate(make_job(fixed.spec), {.engine = Engine::Flow});
    EXPECT_NEAR(in_us(outcome.timing.max), fixed.microseconds, 0.002 * fixed.microseconds) << "raise model_version";
    EXPECT_EQ(outcome.shortcuts, fixed.shortcuts);
    const SolverCounts counts = outcome.timing.solver;
    for (const auto& [count, pinned] :
         {std::pair(counts.events, fixed.events), std::pair(counts.rate_updates, fixed.rate_updates)}) {
      EXPECT_LT(count, leeway * static_cast<double>(pinned)) << "the solver has become slower";
      EXPECT_GT(count, static_cast<double>(pinned) / leeway) << "record the gain, so that it cannot be lost again";
    }
  }
}

}  // namespace
}  // namespace collsim::test
