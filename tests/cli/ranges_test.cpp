// The ranges of uncalibrated predictions, and the note on fabrics that are sized to the job.

#include "support/support.hpp"

namespace collsim::test {
namespace {

class Ranges : public testing::Test {
 protected:
  /// Each margin is a different prime, so a range shows which ones it is made of.
  [[nodiscard]] std::string platform_flag() const {
    return " --platform " + scratch.write("ranged.yaml", file_text(plain_fdr) +
                                                             "ranges:\n"
                                                             "  coverage: 77%\n"
                                                             "  usual: {low: 2, high: 3}\n"
                                                             "  per_doubling: {low: 1, high: 1}\n"
                                                             "  all_to_all: {low: 1, high: 5}\n"
                                                             "  beyond_leaf: {low: 1, high: 7}\n"
                                                             "  algorithm_change: {low: 1, high: 11}\n"
                                                             "  unknown_library: {low: 1, high: 13}\n");
  }

  void expect_high(const std::string& flags, double factor, const nlohmann::json& reasons) const {
    const nlohmann::json row = collsim_json("run --engine flow --ppn 1 " + flags + platform_flag())["rows"][0];
    EXPECT_NEAR(row["t_high_us"].get<double>() / row["t_max_us"].get<double>(), factor, 1e-3 * factor) << flags;
    EXPECT_NEAR(row["t_low_us"].get<double>() / row["t_max_us"].get<double>(), 0.5, 1e-3) << flags;
    EXPECT_EQ(row["range_wider_for"], reasons) << flags;
    EXPECT_EQ(row["correction"], nullptr);
  }

  Scratch scratch;
};

TEST_F(Ranges, WidenForEachReasonThatHolds) {
  const std::string allreduce = "--collective allreduce --library openmpi-1.6 ";
  expect_high(allreduce + "--ranks 4 --sizes 8", 3, nullptr);
  // Open MPI 1.6 goes over to the ring at 10,000 bytes.
  expect_high(allreduce + "--ranks 4 --sizes 8000", 3 * 11, "algorithm_change");
  expect_high(allreduce + "--ranks 32 --sizes 8", 3 * 7, "beyond_leaf");
  expect_high(allreduce + "--ranks 32 --sizes 8000", 3 * 7 * 11, "beyond_leaf algorithm_change");
  expect_high("--collective alltoall --library openmpi-1.6 --ranks 4 --sizes 8", 3 * 5, "all_to_all");
  expect_high("--collective allreduce --library unknown --ranks 4 --sizes 1KiB", 3 * 13, "unknown_library");
  expect_high(allreduce + "--ranks 4 --sizes 8 --set ranges.per_doubling.high=2", 3 * 2 * 2, nullptr);
}

TEST_F(Ranges, GivenHostsDecideWhetherAJobSpansLeaves) {
  const std::string allreduce = "--collective allreduce --library openmpi-1.6 --sizes 8 ";
  expect_high(allreduce + "--hosts n[0-15]", 3, nullptr);
  expect_high(allreduce + "--hosts n[17-18]", 3 * 7, "beyond_leaf");
}

TEST_F(Ranges, EveryKindOfPredictionSaysWhatTheyHeld) {
  const std::string sweep = scratch.write(
      "sweep.yaml", "format_version: 1\ncollective: bcast\nranks: 32\nsizes: 8\nsweep:\n  fabric.link: [FDR, EDR]\n");
  for (const std::string& command : {std::string("run --collective bcast --ranks 32 --sizes 8"),
                                     std::string("run solver-iteration --ranks 64 --engine flow"),
                                     "sweep " + sweep + " -o " + scratch.path("results")}) {
    const ProcessResult result = collsim(command + platform_flag());
    EXPECT_THAT(result.output, AllOf(HasSubstr("80% range"), HasSubstr("77% of the measured times")))
        << command << result.errors;
  }
}

TEST_F(Ranges, EveryTypicalPlatformHasThem) {
  for (const std::string generation : {"fdr", "edr", "hdr", "ndr"}) {
    const nlohmann::json row =
        collsim_json("run --collective bcast --ranks 8 --sizes 8 --platform " + generation + "-fat-tree")["rows"][0];
    EXPECT_LT(row["t_low_us"], row["t_max_us"]);
    EXPECT_GT(row["t_high_us"], row["t_max_us"]);
  }
}

TEST_F(Ranges, AMarginBelowOneOrAnUnknownOneIsRefused) {
  for (const auto& [setting, cause] : {std::pair("ranges.usual.low=0.5", "is not a factor from 1"),
                                       std::pair("ranges.beyond_rack.low=2", "beyond_rack")}) {
    const ProcessResult result = collsim(std::string("run --collective barrier --set ") + setting);
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.errors, HasSubstr(cause));
  }
}

TEST(FabricSizing, IsNotedOnlyWhereALargerClusterWouldDiffer) {
  const std::string run = "run --collective alltoall --ranks 32 --ppn 1 --sizes 1MiB --engine flow";
  const std::string hypercube = " --set fabric.topology=hypercube --set fabric.oversubscription=9:15";
  const auto has_note = HasSubstr("The simulated fabric is only as large as the job");
  EXPECT_THAT(collsim(run + hypercube).output, has_note);
  EXPECT_THAT(collsim(run + hypercube + " --set fabric.nodes=280").output, Not(has_note));
  EXPECT_THAT(collsim(replaced(run, "1MiB", "0") + hypercube).output, Not(has_note));
  EXPECT_THAT(collsim(run).output, Not(has_note));
}

}  // namespace
}  // namespace collsim::test
