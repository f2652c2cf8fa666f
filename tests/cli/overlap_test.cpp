#include <sstream>

#include "cli/exec_support.hpp"

namespace collsim::test {
namespace {

struct AllreduceTimes {
  double blocking = 0;
  double waited_for = 0;
  double beside_computation = 0;
  double polled = 0;
};

AllreduceTimes allreduce_times(const std::string& progress) {
  const ProcessResult result = exec_with("-n 24 --ppn 4 --set messages.progress=" + progress, {"overlap"});
  EXPECT_EQ(result.status, 0) << result.errors;
  AllreduceTimes times;
  std::istringstream(result.output) >> times.blocking >> times.waited_for >> times.beside_computation >> times.polled;
  return times;
}

// The program computes for 20 ms.
TEST(ExecOverlap, OnlyBackgroundProgressOrPollingHidesAnIallreduce) {
  const AllreduceTimes in_calls = allreduce_times("in-calls");
  EXPECT_THAT(in_calls.waited_for / in_calls.blocking, AllOf(testing::Gt(1.0 / 3), testing::Lt(3)));
  EXPECT_NEAR(in_calls.beside_computation, 20'000 + in_calls.waited_for, 0.05 * in_calls.waited_for);
  EXPECT_LT(in_calls.polled, 20'000 + 0.3 * in_calls.waited_for);
  EXPECT_NEAR(allreduce_times("background").beside_computation, 20'000, 5);
}

TEST(ExecOverlap, AnIallreduceTakesWhatRunPredicts) {
  const nlohmann::json row = collsim_json(
      "run --collective iallreduce --ranks 24 --ppn 4 --sizes 1MiB --method imb --engine flow --set node.cache=0")
      ["rows"][0];
  const double time = allreduce_times("background").waited_for;
  EXPECT_THAT(time, AllOf(testing::Gt(0.95 * row["t_min_us"].get<double>()),
                          testing::Lt(1.05 * row["t_max_us"].get<double>())));
}

std::string imb_nbc_table(double overlap) {
  std::string text =
      "# Benchmarking Iallreduce\n# #processes = 8\n #bytes #repetitions t_ovrl[usec] t_pure[usec] t_CPU[usec] "
      "overlap[%]\n";
  for (const int size : {262144, 524288, 1048576}) {
    const double alone = size / 1500.0;
    text +=
        fmt::format("{} 40 {:.2f} {:.2f} {:.2f} {:.2f}\n", size, alone * (2 - overlap / 100), alone, alone, overlap);
  }
  return text;
}

TEST(ValidateOverlap, SaysWhichProgressATableShows) {
  const Scratch scratch;
  const auto progress_finding = [&](double overlap) {
    const nlohmann::json result = collsim_json("validate --hardware FDR --ppn 1 --engine flow " +
                                               scratch.write("nbc.txt", imb_nbc_table(overlap)));
    EXPECT_EQ(result["rows"][2]["algorithm"], "rabenseifner");
    EXPECT_NEAR(result["rows"][2]["measured_us"].get<double>(), 699.05, 1e-6);
    EXPECT_NEAR(result["rows"][2]["measured_overlap"].get<double>(), overlap / 100, 1e-9);
    for (const nlohmann::json& finding : result["findings"]) {
      if (finding["kind"] == "progress") return finding["advice"].get<std::string>();
    }
    return std::string("no finding");
  };
  EXPECT_THAT(progress_finding(3), IsEmpty());
  EXPECT_THAT(progress_finding(95), HasSubstr("messages.progress=background"));
}

TEST(ValidateOverlap, ReadsOsusNonBlockingTables) {
  const Scratch scratch;
  const std::string file =
      scratch.write("osu.txt",
                    "# OSU MPI Non-blocking All-to-All Latency Test v7.0\n"
                    "# Size Overall(us) Compute(us) Pure Comm.(us) Overlap(%)\n1024 30.00 16.00 15.00 6.67\n");
  const nlohmann::json row = collsim_json("validate --ranks 4 --ppn 1 " + file)["rows"][0];
  EXPECT_EQ(row["algorithm"], "linear-libnbc");
  EXPECT_EQ(row["measured_us"], 15);
  EXPECT_TRUE(row["simulated_overlap"].is_number());
}

TEST(RunOverlap, AWorkloadReportsExposedAndHiddenCommunication) {
  const Scratch scratch;
  // On `ideal`, 4 ranks take 4 x 2 us for this.
  const std::string file =
      scratch.write("w.yaml",
                    "platform: ideal\nranks: 4\nset: {messages.progress: background}\nworkload:\n"
                    "- {collective: allreduce, size: 1000, start: sum}\n- {compute: 5us}\n- {wait: sum}\n");
  const nlohmann::json summary = collsim_json("run " + file)["summary"][0];
  EXPECT_NEAR(summary["t_max_us"].get<double>(), 8, 0.01);
  EXPECT_NEAR(summary["exposed_us"].get<double>(), 3, 0.01);
  EXPECT_NEAR(summary["hidden_us"].get<double>(), 5, 0.01);
}

}  // namespace
}  // namespace collsim::test
