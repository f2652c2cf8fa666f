#include <cmath>

#include "cli/exec_support.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// A calibration whose factors never change.
const std::string forum_fitted = COLLSIM_SOURCE "/tests/release/0.1.0/platforms/fdr-forum-fitted.yaml";

/// The platform was fitted to Gatherv on 32 nodes of 16 ranks, under a method whose calls overlap.
nlohmann::json forum_gatherv(const std::string& flags) {
  return collsim_json("run --platform " + forum_fitted + " --collective gatherv --sizes 8 --engine flow " +
                      flags)["rows"];
}

double width(const nlohmann::json& row) { return row["t_high_us"].get<double>() / row["t_low_us"].get<double>(); }

TEST(Evidence, ACorrectionStopsFarFromWhatWasMeasured) {
  const nlohmann::json measured = forum_gatherv("--ranks 512")[0];
  EXPECT_DOUBLE_EQ(measured["correction"].get<double>(), 0.1866);
  for (const std::string flags : {"--ranks 2 --ppn 1", "--ranks 32 --ppn 1", "--ranks 32", "--ranks 512 --method osu",
                                  "--ranks 512 --method single"}) {
    const nlohmann::json row = forum_gatherv(flags)[0];
    EXPECT_EQ(row["correction"], 1) << flags;
    EXPECT_EQ(row["unseen_algorithm"], true) << flags;
    EXPECT_GT(width(row), 10 * width(measured)) << flags;
  }
}

TEST(Evidence, ACorrectionFadesOverTwoDoublings) {
  const double narrow = width(forum_gatherv("--ranks 512")[0]);
  for (const std::string flags : {"--ranks 256", "--ranks 256 --ppn 8", "--ranks 16384"}) {
    const nlohmann::json row = forum_gatherv(flags)[0];
    EXPECT_NEAR(row["correction"].get<double>(), std::sqrt(0.1866), 1e-6) << flags;
    EXPECT_GT(width(row), 2 * narrow) << flags;
  }
  // The largest size measured is 2 MiB.
  EXPECT_NEAR(forum_gatherv("--ranks 512 --sizes 16MiB")[0]["correction"].get<double>(), std::sqrt(0.8332), 1e-6);
}

TEST(Evidence, NoneCoversUnevenBlocksOrGroupsThatShareNodes) {
  std::vector<std::string> counts(512, "0");
  counts.back() = "4096";
  EXPECT_EQ(collsim_json("run --platform " + forum_fitted + " --collective gatherv --engine flow --counts " +
                         join(counts, ","))["rows"][0]["correction"],
            1);
  const Scratch scratch;
  // The group has the measured 4 ranks per node, and the job four times as many.
  const std::string steps =
      "ranks: 128\nppn: 16\nengine: flow\nworkload: [{collective: allreduce, size: 16KiB, stride: 4}]";
  EXPECT_EQ(collsim_json("run " + scratch.write("w.yaml", steps) +
                         " --platform " COLLSIM_SOURCE "/tests/release/0.1.0/calibrated.yaml")["rows"][0]["correction"],
            1);
}

TEST(Evidence, WithoutAnyTuneKeepsItsUsualMargin) {
  EXPECT_EQ(collsim_json("tune --platform " + forum_fitted +
                         " --collective allgather --ranks 32 --sizes 8")["rows"][0]["margin"],
            0.3);
}

TEST(Evidence, AlgorithmsAreComparedUnderOneCorrection) {
  for (const std::string flags : {"--ranks 512", "--ranks 256", "--ranks 2 --ppn 1"}) {
    const nlohmann::json rows = forum_gatherv("--algorithm all " + flags);
    const nlohmann::json usual = forum_gatherv(flags)[0];
    ASSERT_GT(rows.size(), 1);
    for (const nlohmann::json& row : rows) {
      EXPECT_NEAR(row["correction"].get<double>(), usual["correction"].get<double>(), 1e-9) << flags;
      for (const nlohmann::json& other : rows)
        EXPECT_TRUE(row["best"] == false || row["t_max_us"].get<double>() <= 1.0001 * other["t_max_us"].get<double>());
    }
  }
}

TEST(Evidence, ASweepComparesMeasuredAndOtherVariantsWithoutCorrections) {
  const Scratch scratch;
  const std::string scenario = scratch.write("s.yaml", "platform: " + forum_fitted +
                                                           "\ncollective: gatherv\nranks: 512\nsizes: 8\n"
                                                           "sweep: {algorithm: [linear, linear-mpich]}\n");
  const nlohmann::json rows = collsim_json("sweep " + scenario + " -o " + scratch.path("out"))["rows"];
  EXPECT_NEAR(rows[1]["time_ratio"].get<double>(),
              0.1866 * rows[1]["t_max_us"].get<double>() / rows[0]["t_max_us"].get<double>(), 1e-4);
  EXPECT_EQ(rows[1]["compared_uncorrected"], true);
}

TEST(Prediction, WorkloadsSweepsAndTuneGiveWhatRunGives) {
  const Scratch scratch;
  const std::string where =
      " --platform " COLLSIM_SOURCE "/tests/release/0.1.0/calibrated.yaml --ranks 32 --engine flow";
  const std::string call = " --collective allreduce --sizes 16KiB --method single";
  const nlohmann::json expected = collsim_json("run" + where + call)["rows"][0];
  ASSERT_GT(std::abs(expected["correction"].get<double>() - 1), 0.001);
  // A workload's buffers are not in the cache, so its time differs a little.
  const nlohmann::json workload = collsim_json(
      "run " + scratch.write("w.yaml", "workload: [{collective: allreduce, size: 16KiB}]") + where)["rows"][0];
  EXPECT_DOUBLE_EQ(workload["correction"].get<double>(), expected["correction"].get<double>());
  EXPECT_NEAR(width(workload), width(expected), 0.01);
  for (const std::string& command : {"sweep " + scratch.write("s.yaml", "seeds: 1") + " -o " + scratch.path("out"),
                                     std::string("tune --margin 1000%")}) {
    const nlohmann::json row = collsim_json(fmt::format("{}{}{}", command, where, call))["rows"][0];
    for (const std::string field : {"correction", "t_low_us", "t_high_us"})
      EXPECT_NEAR(row[field].get<double>() / expected[field].get<double>(), 1, 1e-6) << command << ' ' << field;
  }
}

TEST(Prediction, OnlyAWorkloadsCommunicationIsCorrected) {
  const Scratch scratch;
  const std::string steps = "workload: [{compute: 1ms}, {collective: allgather, size: 32}]\nplatform: " + forum_fitted +
                            "\nranks: 1024\nengine: "
                            "flow";
  const nlohmann::json rows = collsim_json("run " + scratch.write("w.yaml", steps))["rows"];
  const double communication = rows[0]["t_max_us"].get<double>() - 1000;
  EXPECT_NEAR(rows[0]["step_us"].get<double>(), 1000, 1e-6);
  // The platform's factor for that call is 1.306, and its range 1.122.
  EXPECT_NEAR(rows[0]["correction"].get<double>(), (1000 + communication) / (1000 + communication / 1.306), 1e-6);
  EXPECT_NEAR(rows[0]["t_high_us"].get<double>() / rows[0]["t_max_us"].get<double>(),
              (1000 + 1.122 * communication) / (1000 + communication), 1e-6);
}

TEST(Prediction, ACorrectionHoldsUnderExecToo) {
  const std::string job = "--platform " + forum_fitted + " --ppn 16 --ranks 512";
  const nlohmann::json row =
      collsim_json("run --collective allgather --sizes 32 --method single --engine flow " + job)["rows"][0];
  EXPECT_GT(row["correction"], 1.1);
  EXPECT_NEAR(profile_of(job, {"one_call", "allgather", "32", "0"})["simulated_us"].get<double>() /
                  row["t_max_us"].get<double>(),
              1, 0.02);
}

TEST(Evidence, CalibrateRecordsTheRunsBehindEachCorrection) {
  const Scratch scratch;
  const std::string platform = scratch.path("site.yaml");
  ASSERT_EQ(collsim("calibrate " COLLSIM_SOURCE "/tests/release/0.1.0/pingpong.txt -o " + platform).status, 0);
  EXPECT_THAT(file_text(platform),
              AllOf(HasSubstr("least_nodes: 2"), HasSubstr("most_ppn: 1"), HasSubstr("methods: [imb]")));
  EXPECT_EQ(
      collsim_json("run --collective pingpong --ppn 1 --sizes 8 --platform " + platform)["rows"][0]["unseen_algorithm"],
      false);
}

}  // namespace
}  // namespace collsim::test
