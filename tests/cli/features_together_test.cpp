// Where two features meet. tests/laws looks for such faults at random; these are cases that users would bring.

#include "cli/exec_support.hpp"
#include "engines/flow/flow_engine.hpp"
#include "platform/fabric/network.hpp"

namespace collsim::test {
namespace {

using nlohmann::json;

json first_row(const std::string& arguments) { return collsim_json("run " + arguments)["rows"][0]; }

double time_of(const std::string& arguments) { return first_row(arguments)["t_max_us"]; }

json workload(const std::string& text) {
  const Scratch scratch;
  return first_row(scratch.write("workload.yaml", text));
}

void expect_refused(const std::string& arguments, const std::string& cause) {
  const ProcessResult result = collsim(arguments);
  EXPECT_EQ(result.status, 2) << arguments;
  EXPECT_THAT(result.errors, HasSubstr(cause)) << arguments;
}

TEST(Together, ASecondCallStartsAfterTheFirstWasWaitedFor) {
  const double once =
      workload("{ranks: 16, workload: [{collective: allreduce, size: 8, start: a}, {wait: a}]}")["t_max_us"];
  EXPECT_THAT(time_of(case_file("start-wait.yaml")) / once, AllOf(testing::Gt(1.5), testing::Le(2)));
}

TEST(Together, NcclRunsTheCallsOfACommunicatorInOrder) {
  const double in_turn = workload(
      "{platform: dgx-h100, ranks: 32, workload: [{collective: allreduce, size: 1MiB, repeat: 4}]}")["t_max_us"];
  EXPECT_NEAR(time_of(case_file("buckets.yaml")) / in_turn, 1, 1e-6);
  // The computation of 3 ms waits for a small call, and so for the large one before it.
  EXPECT_GT(time_of(case_file("started-in-order.yaml") + " --platform dgx-h100"),
            3000 + time_of("--platform dgx-h100 --collective allreduce --ranks 16 --sizes 1GiB --method single"));
}

TEST(Together, AHiddenCallStillWidensTheRange) {
  const json call = first_row("--collective allreduce --ranks 64 --sizes 4MiB --engine flow");
  const json row = first_row(case_file("hidden-range.yaml") + " --engine flow");
  EXPECT_NEAR(row["t_low_us"].get<double>(), 9000, 5);
  EXPECT_NEAR(row["t_high_us"].get<double>() / call["t_high_us"].get<double>(), 1, 0.02);
}

TEST(Together, TheCacheServesWorkloadsAndProgramsToo) {
  const std::string call = "--collective alltoall --ranks 16 --sizes 16KiB";
  const double cached = time_of(call);
  EXPECT_LT(cached, 0.6 * time_of(call + " --set node.cache=0"));
  EXPECT_NEAR(time_of(case_file("one-step.yaml")) / cached, 1, 1e-6);
  EXPECT_NEAR(profile_of("-n 16", {"one_call", "alltoall", "16384", "0"})["simulated_us"].get<double>() / cached, 1,
              0.01);
}

TEST(Together, ASectionThatIsSetKeepsItsOtherKeys) {
  const JobSpec spec{.collective = "allreduce", .ranks = 64, .ppn = 16, .bytes = MiB, .platform = "fdr-fat-tree"};
  const auto time_with = [&](const std::string& change) {
    JobSpec changed = spec;
    changed.set = {change};
    return run_on_flow(make_job(changed)).max;
  };
  EXPECT_EQ(time_with("node={cores: 16}"), run_on_flow(make_job(spec)).max);
  EXPECT_EQ(time_with("messages={inter_node: {latency: 5us}}"), time_with("messages.inter_node.latency=5us"));
}

TEST(Together, NoiseAndSlowNodesHoldUpALongRingOfGpus) {
  const std::string ring = "--platform dgx-h100 --algorithm ring --ranks 128 ";
  for (const std::string call :
       {"--collective allreduce --sizes 16MiB --set node.noise=2us",
        "--collective allgather --sizes 32MiB --set faults.slow_nodes=1 --set faults.speed=5%"})
    EXPECT_NEAR(time_of(ring + call) / time_of(ring + call + " --exact"), 1, 0.02) << call;
}

TEST(Together, WhatWouldBeIgnoredIsRefused) {
  const std::string on_gpus = "run --platform dgx-h100 --collective allreduce --set ";
  expect_refused(on_gpus + "node.message_rate=0.001M/s", "node.message_rate: this is for MPI");
  expect_refused(on_gpus + "messages.inter_node.latency=50us", "messages.inter_node.latency: this is for MPI");
  expect_refused("run --collective allreduce --set fabric.sharp=yes --library openmpi-5-sharp",
                 "FDR switches have no SHARP");
  const Scratch scratch;
  for (const std::string sweep : {"oversubscription", "dead-cable"})
    expect_refused("sweep " + sweep + " --engine hockney -o " + scratch.path("results"), "sees no topology");
  EXPECT_THAT(scratch.files(), IsEmpty());
}

TEST(Together, AScatteredJobBuildsOnlyItsPartOfAHugeTree) {
  const Job job = make_job({.collective = "alltoall",
                            .ranks = 64,
                            .bytes = KiB,
                            .platform = "fdr-fat-tree",
                            .set = {"placement.policy=scattered", "fabric.nodes=1048576"}});
  EXPECT_LT(job.machine->network().fabric.cable_count(), 20'000);
}

TEST(Together, ASweepKeepsTheJobOnACableThatItNames) {
  const Scratch scratch;
  const json row = collsim_json("sweep " + case_file("named-fault.yaml") + " --empty-machine -o " +
                                scratch.path("results"))["rows"][1];
  // The cable has a quarter of its rate, and every round waits for it.
  EXPECT_GT(row["time_ratio_low"], 3.5);
  EXPECT_LT(row["time_ratio_high"], 4);
}

TEST(Together, ADragonflyHasTheRoutingThatItIsSoldWith) {
  for (const std::string topology : {"dragonfly", "dragonfly+"}) {
    const std::string run =
        "--collective alltoall --ranks 64 --ppn 1 --sizes 1MiB --engine flow --set fabric.radix=12 --set "
        "fabric.topology=" +
        topology;
    EXPECT_EQ(time_of(run), time_of(run + " --set fabric.routing=load-adaptive"));
    EXPECT_LT(time_of(run), time_of(run + " --set fabric.routing=min-hop"));
  }
}

TEST(Together, SlurmScriptsLeaveNoPlacementToTheSite) {
  for (const std::string plan : {"calibrate --plan", "locate --plan --nodes 4"})
    EXPECT_THAT(collsim(plan + " --mpi pmix").output,
                AllOf(HasSubstr("--cpu-bind=cores"), HasSubstr("SRUN_MPI:-pmix")));
  EXPECT_THAT(collsim("calibrate --plan").output, HasSubstr("--distribution=block:block"));
}

TEST(Together, ValidateRunsAnAllgatherOf1024RanksOnSmpi) {
  const json rows = collsim_json("validate FORUM --method imb3 --library openmpi-1.6 --ppn 16")["rows"];
  EXPECT_TRUE(
      std::ranges::any_of(rows, [](const json& row) { return row["engine"] == "smpi" && row["ranks"] == 1024; }));
  EXPECT_TRUE(std::ranges::none_of(rows, [](const json& row) { return row["engine"] == "smpi" && row["bytes"] == 0; }));
}

}  // namespace
}  // namespace collsim::test
