#include <fmt/format.h>

#include "simulation/model_version.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

const std::string released_files = COLLSIM_SOURCE "/tests/release/f5658f6/";

TEST(ReleasedCalibrations, PredictTheRowsThatTheyWereFittedTo) {
  for (const auto& [platform, tables] :
       {std::pair("calibrated.yaml", "imb.txt"), {"calibrated-gpus.yaml", "nccl.txt"}}) {
    const nlohmann::json rows = collsim_json(
        fmt::format("validate {0}{1} --platform {0}{2} --engine flow", released_files, tables, platform))["rows"];
    ASSERT_GE(rows.size(), 8);
    for (const nlohmann::json& row : rows) EXPECT_NEAR(row["error"].get<double>(), 0, 0.05) << row;
  }
}

/// An Allreduce on 2, 4 and 8 nodes whose sizes are slow and fast by turns, as under no algorithm. From 4 to 8 nodes it
/// grows by 2, and log P by 1.5. So on 64 nodes, the trend is the geometric mean of 8 and 2 times the time on 8.
TEST(MeasuredTrend, CountsWhereTheModelFitsBadlyAndLeavesWhatIfStudiesTheirEffect) {
  const Scratch folder;
  std::string tables;
  for (const int nodes : {2, 4, 8}) {
    tables += fmt::format(
        "# Benchmarking Allreduce\n# #processes = {}\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n",
        nodes);
    for (int bytes = 4, nth = 0; bytes <= 1 << 20; bytes *= 4, ++nth)
      tables += fmt::format("{0} 100 {1} {1} {1}\n", bytes, nodes * (2 + bytes / 4000.0) * (nth % 2 == 0 ? 2 : 1));
  }
  const std::string platform = folder.path("p.yaml");
  ASSERT_EQ(collsim("calibrate " + folder.write("imb.txt", tables) + " --ppn 1 --library mpich -o " + platform).status,
            0);
  const auto row = [&](const std::string& flags) {
    return collsim_json("run --collective allreduce --ranks 64 --sizes 4 --engine flow --platform " + flags)["rows"][0];
  };
  const double trend = 4 * 8 * 2.001 * 2;
  const std::string text = file_text(platform);
  const double modelled = row(folder.write("q.yaml", text.substr(0, text.find("  measurements:"))))["t_max_us"];
  const nlohmann::json blended = row(platform);
  EXPECT_GT(blended["t_max_us"], 1.1 * modelled);
  EXPECT_LT(blended["t_max_us"], trend);
  EXPECT_NEAR(row(platform + " --set fabric.switch_latency=50us")["correction"], blended["correction"], 1e-6);
}

/// Calibrated on a PingPong that takes 3 us + m / (2 GB/s).
class StoredMeasurements : public testing::Test {
 protected:
  void SetUp() override {
    std::string table = "# Benchmarking PingPong\n# #processes = 2\n#bytes #repetitions t[usec] Mbytes/sec\n";
    for (int bytes = 1; bytes <= 1 << 22; bytes *= 4) table += fmt::format("{} 100 {} 1\n", bytes, 3 + bytes / 2000.0);
    ASSERT_EQ(collsim("calibrate " + folder.write("imb.txt", table) + " -o " + folder.path("new.yaml")).status, 0);
    calibrated = file_text(folder.path("new.yaml"));
  }

  /// As if another model had needed a correction of 7 for 4 KiB.
  [[nodiscard]] std::string of_another_model() const {
    const std::size_t factor = calibrated.find("4KiB: ", calibrated.find("factors:"));
    const std::string spoilt =
        calibrated.substr(0, factor) + "4KiB: 7" + calibrated.substr(calibrated.find(',', factor));
    return replaced(spoilt, fmt::format("model: {}", model_version), "model: 1");
  }

  [[nodiscard]] static ProcessResult predict(const std::string& platform, const std::string& flags = "") {
    return collsim("run --collective pingpong --ppn 1 --sizes 4KiB --engine flow --format json --platform " + platform +
                   flags);
  }
  [[nodiscard]] static double time_of(const ProcessResult& result) {
    return nlohmann::json::parse(result.output)["rows"][0]["t_max_us"];
  }

  static constexpr double measured = 3 + 4096 / 2000.0;
  Scratch folder;
  std::string calibrated;
};

TEST_F(StoredMeasurements, GiveNewCorrectionsUnderAnotherModel) {
  EXPECT_THAT(predict(folder.path("new.yaml")).errors, Not(HasSubstr("another version")));
  const ProcessResult result = predict(folder.write("old.yaml", of_another_model()));
  EXPECT_NEAR(time_of(result), measured, 0.02 * measured);
  EXPECT_THAT(result.errors, HasSubstr("simulated again"));
}

TEST_F(StoredMeasurements, DoNotUndoAChangeOfThePlatform) {
  const std::string old = folder.write("old.yaml", of_another_model());
  const std::string changed = folder.write("changed.yaml", "based_on: old.yaml\nfabric: {switch_latency: 10us}");
  const double with_this_model = time_of(predict(folder.path("new.yaml"), " --set fabric.switch_latency=10us"));
  EXPECT_GT(with_this_model, measured + 5);
  EXPECT_NEAR(time_of(predict(old, " --set fabric.switch_latency=10us")), with_this_model, 0.01 * with_this_model);
  EXPECT_NEAR(time_of(predict(changed)), with_this_model, 0.01 * with_this_model);

  const ProcessResult edited = predict(folder.write("edited.yaml", replaced(of_another_model(), "185ns", "10us")));
  EXPECT_GT(time_of(edited), 5 * with_this_model);
  EXPECT_THAT(edited.errors, HasSubstr("edited since"));
}

TEST_F(StoredMeasurements, MistakesAreNamed) {
  const ProcessResult result = collsim("run --collective barrier --platform " +
                                       folder.write("bad.yaml", replaced(calibrated, "ranks: 2", "rnaks: 2")));
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.errors, AllOf(HasSubstr("bad.yaml:"), HasSubstr("rnaks")));
}

}  // namespace
}  // namespace collsim::test
