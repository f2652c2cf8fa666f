#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

class Sweep : public testing::Test {
 protected:
  void write_scenario(const std::string& more) {
    scratch.write("s.yaml", "collective: alltoall\nalgorithm: pairwise\nranks: 48\nppn: 1\nsizes: 1MiB\n" + more);
  }
  [[nodiscard]] std::string command(const std::string& folder) const {
    return "sweep " + scratch.path("s.yaml") + " -o " + scratch.path(folder);
  }
  [[nodiscard]] std::string table(const std::string& folder) const {
    return file_text(scratch.path(folder + "/results.csv"));
  }
  static nlohmann::json rows_of(const std::string& arguments) { return collsim_json(arguments)["rows"]; }

  Scratch scratch;
  /// 2 runs for block placement, which needs no seeds, and 6 for scattered.
  std::string eight_runs =
      "set: {fabric.nodes: 144}\nseeds: 3\nsweep:\n  fabric.oversubscription: [1, 3]\n  placement.policy: [block, "
      "scattered]\n";
};

TEST_F(Sweep, ARaggedLeafIsBlamedOnTheRoutesAndNotTheTopology) {
  const nlohmann::json rows =
      rows_of("sweep oversubscription --set node.duplex_efficiency=100% --set messages.inter_node.handshake=0 -o " +
              scratch.path("out"));
  const auto over_bound = [&](int row) {
    return rows[row]["t_max_us"].get<double>() / rows[row]["bound_us"].get<double>();
  };
  ASSERT_EQ(rows.size(), 6);
  // Rows 0, 2 and 4 are 1:1 with 594, 600 and 612 nodes; each next row is 2:1.
  EXPECT_LT(over_bound(0), 1.05);
  EXPECT_GT(over_bound(2), 1.5);
  EXPECT_LT(over_bound(4), 1.05);
  EXPECT_EQ(rows[2]["bottleneck"], "routing collisions");
  EXPECT_EQ(rows[3]["bottleneck"], "uplinks");
  EXPECT_EQ(rows[4]["bottleneck"], "adapters");
  // A leaf's 24 nodes send 576 MiB each over 12 FDR uplinks.
  EXPECT_NEAR(rows[3]["bound_us"].get<double>(), 24 * 576 * 1048576.0 / (12 * 6818.18), 1);
}

TEST_F(Sweep, ComparesWithTheBaselineAndMarksWhatIsBestForItsCost) {
  write_scenario(
      "set: {prices.switch: 10}\nsweep:\n  fabric.link: [QDR, EDR]\n  prices.cable: [1, 2]\nbaseline: {fabric.link: "
      "EDR}\n");
  const nlohmann::json rows = rows_of(command("out"));
  for (int row = 0; row < 4; ++row) {
    EXPECT_EQ(rows[row]["baseline"], row == 2);
    EXPECT_EQ(rows[row]["best_for_cost"], row == 2);
  }
  EXPECT_NEAR(rows[0]["time_ratio"].get<double>(), 12.5 / 4, 0.2);
}

TEST_F(Sweep, NoRoutingOnAnyTopologyBeatsTheBound) {
  write_scenario(
      "set: {fabric.radix: 12}\nsweep:\n  fabric.topology: [fat-tree, torus, hypercube, dragonfly]\n  fabric.routing: "
      "[auto, random, adaptive]\n");
  const nlohmann::json rows = rows_of(command("out"));
  ASSERT_EQ(rows.size(), 12);
  for (const nlohmann::json& row : rows) {
    EXPECT_GE(row["t_max_us"], row["bound_us"]) << row;
    EXPECT_TRUE(row["fabric.topology"] == "fat-tree" || row["bottleneck"] != "uplinks") << row;
  }
}

TEST_F(Sweep, ResumesAndNeverReusesStaleRuns) {
  write_scenario(eight_runs);
  EXPECT_THAT(collsim(command("out")).errors, HasSubstr("8 runs in 4 variants: 0 already stored, 8 to simulate"));
  const std::string whole = table("out");
  std::filesystem::directory_iterator run(scratch.path("out/runs"));
  std::filesystem::resize_file(*run, 60);
  std::filesystem::remove(*++run);
  EXPECT_THAT(collsim(command("out")).errors, HasSubstr("6 already stored, 2 to simulate"));
  EXPECT_EQ(table("out"), whole);
  EXPECT_THAT(collsim(command("out") + " --set prices.switch=5").errors, HasSubstr("0 to simulate"));
  for (const std::string change :
       {" --set fabric.cable_latency=16ns", " --library mpich", " --method osu", " --sizes 2MiB", " --engine smpi"}) {
    EXPECT_THAT(collsim(command("out") + " --dry-run" + change).errors, HasSubstr("0 already stored")) << change;
  }
}

TEST_F(Sweep, ShardsMergeIntoTheSameTable) {
  write_scenario(eight_runs);
  ASSERT_EQ(collsim(command("whole")).status, 0);
  for (const std::string shard : {"1/3", "2/3"})
    EXPECT_THAT(collsim(command("parts") + " --shard " + shard).errors, HasSubstr("Other shards"));
  ASSERT_EQ(collsim(command("parts") + " --shard 3/3").status, 0);
  EXPECT_EQ(table("parts"), table("whole"));
#ifdef COLLSIM_HAS_MPI
  const std::string mpirun = COLLSIM_SOURCE "/validation/openmpi/mpirun-local";
  const std::string program = COLLSIM_BUILD "/bin/collsim";
  const ProcessResult launched =
      run_process({mpirun, "-n", "4", program, "sweep", scratch.path("s.yaml"), "-o", scratch.path("mpi")});
  EXPECT_THAT(launched.errors, HasSubstr("shard 3/4 has 2"));
  EXPECT_EQ(table("mpi"), table("whole"));
#endif
}

TEST_F(Sweep, TheBoundCountsWhatTheUplinksReallyCarry) {
  write_scenario("set: {fabric.nodes: 144, fabric.oversubscription: '24:12', fabric.efficiency: 25%}\n");
  const nlohmann::json row = rows_of(command("out") + " --ranks 144")[0];
  // A leaf's 24 nodes send 120 MiB each to other leaves, over 12 FDR uplinks at a quarter of their rate.
  EXPECT_NEAR(row["bound_us"].get<double>(), 24 * 120 * 1048576.0 / (12 * 6818.18 / 4), 1);
  EXPECT_EQ(row["bottleneck"], "uplinks");
}

TEST_F(Sweep, RunsOfAnotherModelAreKeptAndNotUsed) {
  const std::string release = COLLSIM_SOURCE "/tests/release/0.1.0/";
  std::filesystem::copy(release + "sweep-folder", scratch.path("out"), std::filesystem::copy_options::recursive);
  const std::string again = "sweep " + release + "sweep.yaml -o " + scratch.path("out");
  EXPECT_THAT(collsim(again).errors,
              AllOf(HasSubstr("0 already stored, 6 to simulate"), HasSubstr("6 runs from another version")));
  EXPECT_THAT(collsim(again).errors, HasSubstr("6 already stored, 0 to simulate"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path("out/runs")), {}), 12);
}

TEST_F(Sweep, InAnInteractiveStepItMakesEveryRun) {
  write_scenario(eight_runs);
  const std::string program = COLLSIM_BUILD "/bin/collsim";
  const ProcessResult result = run_process({"env", "SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS=4", "SLURM_PTY_PORT=40001",
                                            program, "sweep", scratch.path("s.yaml"), "-o", scratch.path("out")});
  EXPECT_THAT(result.errors, HasSubstr("8 to simulate"));
  EXPECT_THAT(table("out"), HasSubstr("scattered"));
}

TEST_F(Sweep, MistakesAreNamedBeforeAnyRun) {
  for (const auto& [text, cause] : {std::pair("sweep: {fabric.radx: [8]}", "radix"),
                                    {"sweep: {fabric.link: [FDR, XYZ]}", "XYZ"},
                                    {"sweep: {fabric.link: []}", "is empty"},
                                    {"sweep: {ranks: [4]}", "twice"},
                                    {"sweep: {fabric.link: [FDR]}\nbaseline: {fabric.link: EDR}", "not among"},
                                    {"seeds: 0", "seeds"}}) {
    write_scenario(text);
    const ProcessResult result = collsim(command("out"));
    EXPECT_EQ(result.status, 2) << text;
    EXPECT_THAT(result.errors, AllOf(HasSubstr("s.yaml:"), HasSubstr(cause)));
    EXPECT_THAT(scratch.files(), ElementsAre("s.yaml"));
  }
  EXPECT_THAT(collsim("run dead-cable").errors, HasSubstr("collsim sweep"));
}

}  // namespace
}  // namespace collsim::test
