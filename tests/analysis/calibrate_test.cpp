#include <nlohmann/json.hpp>

#include "analysis/calibrate/bands.hpp"
#include "analysis/calibrate/corrections.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// t = `latency` us + m / (2 GB/s)
std::string pingpong_text(double latency, int sizes = 12, double scale = 1) {
  std::string text =
      "# Intel(R) MPI Benchmarks 2019, MPI-1 part\n# Benchmarking PingPong\n# #processes = 2\n#bytes #repetitions "
      "t[usec] Mbytes/sec\n";
  for (int power = 0; power < sizes; ++power)
    text += fmt::format("{} 100 {:.3f} 1\n", 1 << 2 * power, scale * (latency + (1 << 2 * power) / 2000.0));
  return text;
}

class Calibrate : public testing::Test {
 protected:
  ProcessResult calibrate(const std::string& text, const std::string& flags = "") {
    return collsim(
        fmt::format("calibrate {} -o {}{}", scratch.write("imb.txt", text), scratch.path("out.yaml"), flags));
  }
  nlohmann::json predict(const std::string& flags) {
    const ProcessResult result =
        collsim(fmt::format("run --platform {} --format json {}", scratch.path("out.yaml"), flags));
    EXPECT_EQ(result.status, 0) << result.errors;
    return nlohmann::json::parse(result.output)["rows"][0];
  }
  void expect_refusal(const std::string& text, const std::string& cause, const std::string& flags = "") {
    const ProcessResult result = calibrate(text, flags);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.errors, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("out.yaml")));
  }

  Scratch scratch;
};

TEST_F(Calibrate, ThePlatformPredictsOnEveryEngineWithItsMethodAndARange) {
  const ProcessResult result = calibrate(pingpong_text(3), " --platform PLAIN_FDR --notes");
  EXPECT_THAT(result.output, AllOf(HasSubstr("intra-node values are assumed"), HasSubstr("IMB-MPI1")));
  EXPECT_THAT(file_text(scratch.path("out.yaml")),
              AllOf(HasSubstr("format_version: 2"), HasSubstr("# measured"), HasSubstr("# assumed")));
  for (const std::string engine : {"flow", "smpi"}) {
    const nlohmann::json row = predict("--collective pingpong --ppn 1 --sizes 2000000 --engine " + engine);
    EXPECT_NEAR(row["t_max_us"].get<double>(), 1003, 20);
    EXPECT_EQ(row["method"], "imb");
    EXPECT_LT(row["t_low_us"], 0.95 * 1003);
    EXPECT_GT(row["t_high_us"], 1.05 * 1003);
    EXPECT_EQ(row["unseen_algorithm"], false);
  }
  EXPECT_EQ(predict("--collective allreduce --ranks 64 --sizes 8")["unseen_algorithm"], true);
}

TEST_F(Calibrate, KnowsAPingPongThatRanInsideANode) {
  EXPECT_THAT(calibrate(pingpong_text(0.3), " --platform PLAIN_FDR --ppn 16").output,
              HasSubstr("No measurement used more than one node"));
  EXPECT_NEAR(predict("--collective pingpong --sizes 1")["t_max_us"].get<double>(), 0.3, 0.01);
  // The start's 1.15 us through one switch.
  EXPECT_NEAR(predict("--collective pingpong --ppn 1 --sizes 1 --placement block")["t_max_us"].get<double>(), 1.15,
              0.01);
}

TEST_F(Calibrate, TheRangeSpansAllocationsWhileNoUplinkWasLoaded) {
  ASSERT_EQ(calibrate(pingpong_text(3), " --set fabric.oversubscription=32:4 --set fabric.link=2GB/s").status, 0);
  const std::string run = "--collective alltoall --algorithm pairwise --ranks 30 --ppn 1 --sizes 1MiB --engine flow";
  const nlohmann::json row = predict(run);
  EXPECT_LE(row["t_low_us"], predict(run + " --placement block")["t_max_us"].get<double>() * 1.001);
  EXPECT_GE(row["t_high_us"], predict(run + " --set placement.spread=4")["t_max_us"].get<double>() * 0.999);
  EXPECT_GT(row["t_high_us"].get<double>() / row["t_low_us"].get<double>(), 3);
}

TEST_F(Calibrate, FindsASecondAdapterUnlessTheStartStatesOne) {
  const std::string text = collsim(
                               "run --collective pingpong --ppn 1 --sizes 1:16MiB --method imb --engine flow "
                               "--set fabric.adapters=2 --format imb")
                               .output;
  EXPECT_THAT(calibrate(text).output, HasSubstr("fabric.adapters=2"));
  EXPECT_THAT(file_text(scratch.path("out.yaml")), HasSubstr("adapters: 2"));
  EXPECT_THAT(calibrate(text, " --set fabric.adapters=1").output, Not(HasSubstr("fabric.adapters=2")));
  EXPECT_THAT(calibrate(text, " --hold fabric.adapters").output, Not(HasSubstr("fabric.adapters=2")));
}

TEST_F(Calibrate, FindsTheOversubscriptionOnlyWhereThereIsOne) {
  const auto runs_with = [](const std::string& ratio) {
    return collsim(
               "run --collective alltoall --algorithm pairwise --ranks 8,108 --ppn 1 --sizes 4KiB:1MiB --method imb "
               "--engine flow --format imb --set fabric.oversubscription=" +
               ratio)
        .output;
  };
  EXPECT_THAT(calibrate(runs_with("3")).output, HasSubstr("fabric.oversubscription=3"));
  EXPECT_THAT(calibrate(runs_with("1")).output, Not(HasSubstr("fabric.oversubscription=")));
}

TEST_F(Calibrate, RespectsAGivenLibraryAndHeldKeys) {
  ASSERT_EQ(
      calibrate(pingpong_text(3), " --platform PLAIN_FDR --library mpich --hold messages.inter_node.latency").status,
      0);
  EXPECT_EQ(predict("--collective barrier --ranks 32")["library"], "mpich");
  EXPECT_THAT(file_text(scratch.path("out.yaml")), HasSubstr("latency: 635ns  # assumed"));
}

TEST_F(Calibrate, RefusesTooLittleOrContradictoryData) {
  expect_refusal(pingpong_text(3, 3), "too little data");
  expect_refusal(pingpong_text(3) + pingpong_text(3, 12, 5), "contradict each other");
  expect_refusal(pingpong_text(3, 12, 1000), "no machine like fdr-fat-tree");
  expect_refusal(pingpong_text(3), "not among the files", " --ppn-of other.txt=2");
  expect_refusal(pingpong_text(3), "Did you mean 'node.cache'", " --hold node.cahce");
}

TEST_F(Calibrate, ThePlanIsAScriptThatAnnouncesEachRun) {
  ASSERT_EQ(collsim("calibrate --plan --nodes 4 --ppn 8 -o " + scratch.path("plan.sh")).status, 0);
  const std::string slurm = R"(scontrol() { printf 'a\nb\nc\nd\n'; }; srun() { echo "$*"; }; . "$0")";
  EXPECT_THAT(run_process({"/bin/bash", "-c", slurm, scratch.path("plan.sh")}, "").output,
              AllOf(HasSubstr("# collsim job: 2 a node on a\n"), HasSubstr("# collsim job: 1 a node on a,d\n"),
                    HasSubstr("--nodes=4 --nodelist=a,b,c,d --ntasks=32 --ntasks-per-node=8")));
  const MeasuredTable table = read_text("# collsim job: 1 a node on a,d\n" + pingpong_text(3)).tables.front();
  EXPECT_EQ(table.run->ranks_per_node, 1);
  EXPECT_EQ(table.run->hosts, "a,d");
}

/// Candidate 0 is right below the limit, and candidate 1 from it on.
std::vector<BandRow> rows_that_switch(bool by_total, Bytes limit) {
  std::vector<BandRow> rows;
  for (const int ranks : {8, 16, 32}) {
    for (Bytes block(1); block < MiB; block = 2 * block) {
      const bool is_below = (by_total ? ranks * block : block) < limit;
      rows.push_back({block, ranks * block, {is_below ? 0 : -0.7, is_below ? -0.7 : 0}});
    }
  }
  return rows;
}

TEST(Bands, TellALimitOnTheBlockFromOneOnTheTotal) {
  for (const bool by_total : {false, true}) {
    const std::vector<Band> bands = find_bands(rows_that_switch(by_total, Bytes(3000)), 0.02, !by_total).bands;
    ASSERT_EQ(bands.size(), 2);
    EXPECT_EQ(bands[0].is_by_total, by_total);
    EXPECT_GT(bands[0].below, 2 * KiB);
    EXPECT_LE(bands[0].below, 4 * KiB);
    EXPECT_EQ(bands[1].candidate, 1);
  }
}

TEST(Corrections, InterpolateOnLogarithmicAxesAndAreConstantBeyond) {
  const Correction correction{.factors = {{Bytes(10), 1}, {Bytes(1000), 4}}};
  EXPECT_DOUBLE_EQ(correction.at(Bytes(100), no_bytes, 1), 2);
  EXPECT_DOUBLE_EQ(correction.at(no_bytes, no_bytes, 1), 1);
  const Correction rising{.nodes = 8, .factors = {{KiB, 2}}, .trend = {{KiB, 1.5}}};
  EXPECT_DOUBLE_EQ(rising.at(KiB, KiB, 4), 2 / 1.5);
  EXPECT_DOUBLE_EQ(rising.at(KiB, KiB, 1024), 3);
  EXPECT_DOUBLE_EQ(correction.at(GiB, no_bytes, 1), 4);
}

}  // namespace
}  // namespace collsim::test
