#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

using nlohmann::json;

/// What nccl-tests would print on A100 nodes with those changes.
std::string simulated_log(const std::string& flags, const std::string& ranks = "32") {
  const ProcessResult run =
      collsim("run --platform dgx-a100 --collective allreduce --ranks " + ranks + " --format nccl-tests " + flags);
  EXPECT_EQ(run.status, 0) << run.errors;
  return run.output;
}

json validation_of(const std::string& log) {
  const Scratch scratch;
  return collsim_json("validate " + scratch.write("nccl.txt", log));
}

TEST(GpuCommands, RunCountsSizesAndBandwidthsAsNcclTestsDoes) {
  const json rows = collsim_json(
      "run --platform dgx-h100 --collective allreduce,allgather,sendrecv --ranks 16 --sizes 64MiB")["rows"];
  for (int nth = 0; const double factor : {2 * 15.0 / 16, 15.0 / 16, 1.0}) {
    const json& row = rows[nth++];
    EXPECT_EQ(row["method"], "nccl-tests");
    EXPECT_EQ(row["ppn"], 8);
    EXPECT_NEAR(row["algbw_gbs"].get<double>(), (64 * MiB).real() / row["t_avg_us"].get<double>() / 1000, 0.01);
    EXPECT_NEAR(row["busbw_gbs"].get<double>() / row["algbw_gbs"].get<double>(), factor, 1e-4);
    EXPECT_LT(row["t_low_us"], row["t_high_us"]);
  }
}

TEST(GpuCommands, WhatDoesNotGoTogetherIsRefusedByName) {
  for (const auto& [flags, cause] :
       {std::pair("--platform dgx-a100 --engine smpi", "node.gpus"),
        {"--library nccl", "needs GPUs"},
        {"--method nccl-tests", "needs GPUs"},
        {"--algorithm tree-ll", "needs a platform with GPUs"},
        {"--platform dgx-a100 --library mpich", "describes its GPUs only"},
        {"--platform dgx-a100 --method imb", "nccl-tests or single"},
        {"--platform dgx-a100 --algorithm rabenseifner", "NCCL's allreduce has no algorithm"},
        {"--platform dgx-a100 --ppn 16", "raise node.gpus"},
        {"--platform dgx-a100 --set gpu.nvlink=direct", "at most 4 GPUs"},
        {"--set gpu.model=H100", "only for nodes with"}}) {
    const ProcessResult result = collsim(std::string("run --collective allreduce --ranks 32 --sizes 1KiB ") + flags);
    EXPECT_EQ(result.status, 2) << flags;
    EXPECT_THAT(result.errors, HasSubstr(cause));
  }
}

TEST(GpuCommands, TheAlgorithmsGiveTheRightData) {
  for (const std::string library : {"nccl", "nccl-2.8"})
    EXPECT_TRUE(collsim_json("verify --ranks 3,8,9 --library " + library)["ok"].get<bool>()) << library;
}

TEST(GpuCommands, ValidateTakesTheJobFromTheLog) {
  const json result = validation_of(simulated_log("--ppn 4"));
  EXPECT_EQ(result["verdict"]["status"], "healthy");
  EXPECT_EQ(result["platform"], "dgx-a100");
  EXPECT_EQ(result["summary"]["tables"][0]["ppn"], 4);
  EXPECT_LT(result["summary"]["max_abs_error"], 0.01);
}

TEST(GpuCommands, ValidateNamesTheUsualCauses) {
  for (const auto& [flags, kind, words] : {std::tuple("--set node.adapter_efficiency=32%", "no-gpudirect", "ACS"),
                                           {"--set gpu.gpudirect=no", "no-gpudirect", "GPUDirect"},
                                           {"--set fabric.adapters=4", "one-rail", "4 adapters per node"},
                                           {"--set fabric.adapters=1 --set fabric.link=20Gb/s", "tcp", "sockets"}}) {
    const json finding = validation_of(simulated_log(flags))["findings"][0];
    EXPECT_EQ(finding["kind"], kind) << flags;
    EXPECT_THAT(finding["message"].get<std::string>(), HasSubstr(words));
  }
  EXPECT_EQ(validation_of(simulated_log("--set gpu.nvlink=none", "8"))["findings"][0]["kind"], "slow-peer-access");
  EXPECT_EQ(validation_of(file_text(case_file("nccl-socket.txt")))["findings"][0]["kind"], "tcp");
  EXPECT_EQ(validation_of(replaced(simulated_log(""), "N/A", "  3"))["findings"][0]["kind"], "defects");
}

TEST(GpuCommands, ValidateSaysWhereARunDied) {
  const json early = validation_of(file_text(case_file("nccl-died.txt")))["findings"][0];
  EXPECT_EQ(early["kind"], "run-died");
  EXPECT_EQ(early["hosts"], json::array({"wren02"}));

  const std::string log = simulated_log("--sizes 1MiB,2MiB");
  const json late =
      validation_of(log.substr(0, log.find("# Out of")) + "node3: Test CUDA failure common.cu:1005 'out of memory'\n");
  EXPECT_THAT(late["verdict"]["headline"].get<std::string>(), HasSubstr("died on node3 after 2 MiB"));
  EXPECT_EQ(late["rows"].size(), 2);
}

TEST(GpuCommands, CalibrateFindsAPathOfAThirdOfTheLink) {
  const Scratch scratch;
  const std::string slow =
      "--set node.gpus=2 --set fabric.adapters=2 --set node.adapter_efficiency=33% --sizes "
      "8,4KiB,256KiB,4MiB,64MiB,256MiB";
  const std::string platform = scratch.path("mine.yaml");
  ASSERT_EQ(collsim("calibrate " + scratch.write("few.txt", simulated_log(slow, "2,4,8")) + " -o " + platform).status,
            0);
  const json blind =
      collsim_json("validate " + scratch.write("many.txt", simulated_log(slow)) + " --platform " + platform);
  EXPECT_LT(blind["summary"]["max_abs_error"], 0.05);
}

TEST(GpuCommands, TheTunersTableCoversEverySizeOnce) {
  const ProcessResult result = collsim(
      "tune --platform dgx-h100 --ranks 16 --collective allreduce --sizes 64KiB:4MiB --margin 0% --export nccl");
  std::map<std::string, std::uint64_t> next;
  for (const std::string_view line : split(trim(result.output), '\n')) {
    if (line.starts_with('#')) continue;
    const std::vector<std::string_view> fields = split(line, ',');
    ASSERT_EQ(fields.size(), 8) << line;
    EXPECT_EQ(fields[5], "0") << line;
    if (line.ends_with(",-1,-1")) continue;
    EXPECT_EQ(std::exchange(next[std::string(fields[0])], std::stoull(std::string(fields[2])) + 1),
              std::stoull(std::string(fields[1])))
        << line;
    EXPECT_TRUE(line.ends_with(",2,16")) << line;
  }
  EXPECT_EQ(next.size(), 5);
  for (const auto& [collective, end] : next) EXPECT_EQ(end, std::uint64_t{1} << 63) << collective;
  EXPECT_THAT(result.output,
              AllOf(HasSubstr("2.30.3 or later"), HasSubstr("allreduce,0,9223372036854775807,ring,simple,0,-1,-1")));
}

TEST(GpuCommands, TheTunersTableKeepsPatAndEnablesCollnet) {
  const std::string tune = "tune --platform dgx-h100 --sizes 1MiB --export nccl ";
  EXPECT_THAT(collsim(tune + "--collective allgather --ranks 16 --ppn 1").output,
              testing::ContainsRegex("allgather,0,[0-9]+,pat,simple,0,16,16"));
  EXPECT_THAT(collsim(tune + "--collective allreduce --ranks 32 --set fabric.sharp=yes").output,
              HasSubstr("NCCL_COLLNET_ENABLE=1"));
}

}  // namespace
}  // namespace collsim::test
