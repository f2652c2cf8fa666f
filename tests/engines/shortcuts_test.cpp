// The expected value of each shortcut is the time of the same job solved exactly.

#include "core/text.hpp"
#include "core/yaml.hpp"
#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "platform/fabric/network.hpp"
#include "programs/workload/workload.hpp"
#include "simulation/simulate.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

Job shipped_job(JobSpec spec, bool is_exact) {
  spec.platform = "fdr-fat-tree";
  if (is_exact) spec.set.emplace_back("solver.exact=yes");
  return make_job(spec);
}

Outcome flow_outcome(const JobSpec& spec, bool is_exact) {
  return simulate(shipped_job(spec, is_exact), {.engine = Engine::Flow});
}

TEST(Shortcuts, KeepACrowdedExchangeWithinOnePercent) {
  for (const Bytes size : {Bytes(8), KiB, 64 * KiB}) {
    const JobSpec spec{.collective = "alltoall", .algorithm = "linear", .ranks = 192, .ppn = 16, .bytes = size};
    EXPECT_NEAR(flow_outcome(spec, false).timing.max / flow_outcome(spec, true).timing.max, 1, 0.01) << size.value();
  }
}

TEST(Shortcuts, KeepSmpiWithinOnePercent) {
  const JobSpec spec{.collective = "alltoall", .algorithm = "linear", .ranks = 64, .ppn = 16, .bytes = 64 * KiB};
  EXPECT_NEAR(run_on_smpi(shipped_job(spec, false)).max / run_on_flow(shipped_job(spec, true)).max, 1, 0.01);
}

TEST(Shortcuts, ChangeNothingWhereNoLinkIsCrowded) {
  for (const std::string collective : {"barrier", "allreduce", "allgather", "bcast"}) {
    const JobSpec spec{
        .collective = collective, .ranks = 200, .ppn = 1, .bytes = collective == "barrier" ? no_bytes : 4 * KiB};
    EXPECT_NEAR(flow_outcome(spec, false).timing.max / flow_outcome(spec, true).timing.max, 1, 1e-6) << collective;
  }
}

TEST(Shortcuts, EndALongRingAtItsSteadyState) {
  const JobSpec spec{.collective = "allgather", .algorithm = "ring", .ranks = 704, .ppn = 4, .bytes = 64 * KiB};
  const Outcome exact = flow_outcome(spec, true);
  const Outcome quick = flow_outcome(spec, false);
  EXPECT_EQ(exact.played_messages, 704 * 703);
  EXPECT_LT(quick.played_messages, exact.played_messages / 3);
  EXPECT_EQ(quick.timing.messages, exact.timing.messages);
  EXPECT_NEAR(quick.timing.max / exact.timing.max, 1, 0.01);
  EXPECT_NEAR(quick.timing.min / exact.timing.min, 1, 0.01);
}

TEST(Shortcuts, FindTheSteadyStateAfterAnUnevenStart) {
  for (const Bytes size : {KiB, 64 * KiB, 1024 * KiB}) {
    const JobSpec spec{.collective = "allgather", .algorithm = "ring", .ranks = 1024, .ppn = 16, .bytes = size};
    const Outcome quick = flow_outcome(spec, false);
    EXPECT_LT(quick.played_messages, 1024 * 1023 / 3) << size.value();
    EXPECT_NEAR(quick.timing.max / flow_outcome(spec, true).timing.max, 1, 0.01) << size.value();
  }
}

bool took(const Outcome& outcome, Shortcut shortcut) { return std::ranges::count(outcome.shortcuts, shortcut) > 0; }

void expect_near_exact(const Timing& quick, const Timing& exact, double within) {
  EXPECT_NEAR(quick.min / exact.min, 1, within);
  EXPECT_NEAR(quick.mean / exact.mean, 1, within);
  EXPECT_NEAR(quick.max / exact.max, 1, within);
  EXPECT_EQ(quick.messages, exact.messages);
}

void expect_shortcut_on_both_engines(const JobSpec& spec, Shortcut shortcut, double within) {
  const Timing exact = flow_outcome(spec, true).timing;
  for (const Engine engine : {Engine::Flow, Engine::Smpi}) {
    SCOPED_TRACE(to_string(engine));
    const Outcome quick = simulate(shipped_job(spec, false), {.engine = engine});
    EXPECT_TRUE(took(quick, shortcut));
    EXPECT_LT(quick.played_messages, exact.messages / 2);
    expect_near_exact(quick.timing, exact, within);
  }
}

Outcome workload_outcome(const std::string& steps, const JobSpec& spec, bool is_exact) {
  Job job = shipped_job(spec, is_exact);
  job.program = Workload(parse_yaml("workload", steps),
                         std::make_shared<const Communicator>(job.machine->shared_placement()), job.program->library);
  return simulate(job, {.engine = Engine::Flow});
}

TEST(Shortcuts, FindTheSteadyRateOfANoisyRing) {
  const JobSpec spec{"allgather", "ring", 704, 4, 64 * KiB, "", {"node.noise=500ns"}};
  const Outcome quick = flow_outcome(spec, false);
  EXPECT_TRUE(took(quick, Shortcut::SteadyState));
  expect_near_exact(quick.timing, flow_outcome(spec, true).timing, 0.01);
}

TEST(Shortcuts, PlayARingWholeWhileTheDelayOfASlowNodeStillSpreads) {
  const JobSpec spec{"allgather", "ring", 704, 4, 64 * KiB, "", {"faults.slow_nodes=node2"}};
  const Outcome quick = flow_outcome(spec, false);
  EXPECT_FALSE(took(quick, Shortcut::SteadyState));
  EXPECT_EQ(quick.played_messages, 704 * 703);
}

TEST(Shortcuts, EndAPipelineAtItsSteadyState) {
  expect_shortcut_on_both_engines({"bcast", "binary:segment=1KiB", 64, 16, MiB}, Shortcut::SteadyState, 0.01);
}

TEST(Shortcuts, ThinTheShiftsOfALinearAlltoall) {
  for (const Bytes size : {Bytes(8), 64 * KiB})
    expect_shortcut_on_both_engines({"alltoall", "linear", 256, 16, size}, Shortcut::ThinnedShifts, 0.01);
}

TEST(Shortcuts, ThinTheShiftsOfGroupsThatShareTheirNodes) {
  const JobSpec spec{.collective = "barrier", .ranks = 1024, .ppn = 16};
  // The spread keeps the groups from being symmetric.
  const std::string steps =
      "[{compute: 10us, spread: 0.5}, {collective: alltoall, algorithm: linear, size: 64KiB, stride: 4}]";
  const Outcome quick = workload_outcome(steps, spec, false);
  EXPECT_TRUE(took(quick, Shortcut::ThinnedShifts));
  expect_near_exact(quick.timing, workload_outcome(steps, spec, true).timing, 0.015);
}

TEST(Shortcuts, ThinNoAlltoallWhoseRanksAreDealtRoundTheNodes) {
  EXPECT_EQ(flow_outcome({"alltoall", "linear", 256, 16, KiB, "", {"placement.policy=cyclic"}}, false).played_messages,
            256 * 255);
}

TEST(Shortcuts, PlayOneRankOfEachSocketWhereAllDoTheSame) {
  expect_shortcut_on_both_engines(
      {"allreduce", "recursive-doubling", 4096, 16, 256 * KiB, "", {"faults.slow_nodes=node2"}}, Shortcut::Symmetry,
      1e-3);
}

TEST(Shortcuts, FindNoSymmetryWhereRanksDiffer) {
  for (const JobSpec& spec : {JobSpec{"allreduce", "recursive-doubling", 4096 + 8, 16, Bytes(8)},
                              JobSpec{"allreduce", "recursive-doubling", 4096, 16, KiB, "", {"node.noise=100ns"}},
                              JobSpec{"barrier", "dissemination", 4096, 16}})
    EXPECT_FALSE(took(flow_outcome(spec, false), Shortcut::Symmetry)) << spec.collective;
}

TEST(Shortcuts, CheckTheSymmetryOfEveryClass) {
  // Only the last rank's block differs, so the first class does not show it.
  const auto with_last_block = [](int size) {
    std::vector<std::string> counts(1023, "1024");
    counts.push_back(std::to_string(size));
    const std::string steps = fmt::format(
        "[{{collective: allreduce, algorithm: recursive-doubling, size: 8, repeat: 4}}, {{collective: allgatherv, "
        "algorithm: recursive-doubling, counts: [{}]}}]",
        join(counts, ","));
    return workload_outcome(steps, {.collective = "barrier", .ranks = 1024, .ppn = 16}, false);
  };
  EXPECT_TRUE(took(with_last_block(1024), Shortcut::Symmetry));
  EXPECT_FALSE(took(with_last_block(512), Shortcut::Symmetry));
}

TEST(Shortcuts, EndTheRepeatsOfAWorkloadAtTheirSteadyState) {
  const JobSpec spec{.collective = "barrier", .ranks = 96, .ppn = 16};
  const std::string steps = R"(
- {collective: bcast, size: 1MiB}
- repeat: 100
  steps:
    - {collective: iallreduce, size: 64KiB, start: sum}
    - {compute: 100us, spread: 0.2}
    - {collective: exchange, size: 8KiB}
    - {wait: sum}
- repeat: 60
  steps: [{collective: allreduce, size: 8}]
)";
  const Outcome quick = workload_outcome(steps, spec, false);
  const Timing exact = workload_outcome(steps, spec, true).timing;
  EXPECT_TRUE(took(quick, Shortcut::SteadyState));
  EXPECT_NEAR(quick.timing.max / exact.max, 1, 0.01);
  for (std::size_t nth = 0; nth < exact.phases.size(); ++nth)
    EXPECT_NEAR(quick.timing.phases[nth] / exact.mean, exact.phases[nth] / exact.mean, 0.01) << nth;
}

TEST(Shortcuts, PlayRepeatsWholeWhileTheRanksDriftApart) {
  const std::string steps =
      "[{repeat: 200, steps: [{compute: 100us, spread: 0.2}, {collective: allreduce, size: 8, group: 12}]}]";
  EXPECT_FALSE(
      took(workload_outcome(steps, {.collective = "barrier", .ranks = 192, .ppn = 1}, false), Shortcut::SteadyState));
}

TEST(PartialFabric, GivesTheTimesAndTheSummaryOfTheWholeOne) {
  const JobSpec spec{.collective = "alltoall",
                     .algorithm = "pairwise",
                     .ranks = 100,
                     .ppn = 1,
                     .bytes = 64 * KiB,
                     .set = {"fabric.nodes=9000", "fabric.oversubscription=2"}};
  const Job job = shipped_job(spec, true);
  EXPECT_EQ(job.machine->network().fabric.node_count(), 100);
  EXPECT_EQ(job.machine->summary(), job.machine->whole_network()->summary + "; shared with other jobs");

  // A slow node that the job does not use makes collsim build all of it.
  JobSpec faulty = spec;
  faulty.set.emplace_back("faults.slow_nodes=node8999");
  const Job whole = shipped_job(faulty, true);
  EXPECT_EQ(whole.machine->network().fabric.node_count(), 9000);
  EXPECT_NEAR(run_on_flow(job).max / run_on_flow(whole).max, 1, 1e-9);
}

}  // namespace
}  // namespace collsim::test
