// The expected value of each shortcut is the time of the same job solved exactly.

#include "engines/flow/flow_engine.hpp"
#include "engines/smpi/smpi_engine.hpp"
#include "platform/fabric/network.hpp"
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

TEST(Shortcuts, PlayANoisyRingWhole) {
  const JobSpec spec{
      .collective = "allgather", .algorithm = "ring", .ranks = 704, .ppn = 4, .bytes = KiB, .set = {"node.noise=1us"}};
  EXPECT_EQ(flow_outcome(spec, false).played_messages, 704 * 703);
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
