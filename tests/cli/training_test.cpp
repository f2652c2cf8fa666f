#include <fmt/format.h>

#include "support/support.hpp"

namespace collsim::test {
namespace {

using nlohmann::json;

const std::string small_model =
    "layers: 8, hidden: 1024, heads: 16, sequence: 512, vocabulary: 32000, global_batch: 32";

std::string scenario_with(const Scratch& scratch, const std::string& keys, const std::string& model = small_model) {
  return scratch.write("step.yaml", fmt::format("format_version: 1\ntraining: {{{}, {}}}\n", model, keys));
}

json step_with(const std::string& keys, const std::string& flags = "") {
  const Scratch scratch;
  return collsim_json("run " + scenario_with(scratch, keys) + " " + flags);
}

double time_of(const json& answer) { return answer["summary"][0]["t_max_us"]; }

double part_of(const json& answer, const std::string& name) {
  for (const json& row : answer["rows"]) {
    if (row["step"] == name) return row["step_us"];
  }
  return 0;
}

// Narayanan et al. 2021: with p stages, v chunks on each and m micro batches, the bubble is (p - 1) / (v m) of the
// computation. That takes seconds here, so the network's microseconds do not count.
TEST(Training, TheBubbleEqualsItsClosedForm) {
  for (const auto& [stages, chunks, micro_batch] : {std::tuple(2, 1, 1), {4, 1, 1}, {8, 1, 8}, {4, 2, 2}, {2, 4, 4}}) {
    for (const std::string exact : {"", "--exact"}) {
      const json answer = step_with(
          fmt::format("pipeline: {}, interleave: {}, micro_batch: {}, times: {{forward: 10s, backward: 20s, logits: "
                      "0s, optimizer: 0s}}",
                      stages, chunks, micro_batch),
          exact);
      const double batches = 32.0 / micro_batch;
      const double computation = 30e6 * batches * 8 / stages;
      EXPECT_NEAR(part_of(answer, "computation") / computation, 1, 1e-9);
      EXPECT_NEAR(part_of(answer, "pipeline bubble") / computation, (stages - 1) / (chunks * batches), 1e-4);
      EXPECT_NEAR(time_of(answer) / computation, 1 + (stages - 1) / (chunks * batches), 1e-4);
    }
  }
}

TEST(Training, TokensAndMfuFollowFromTheTime) {
  const json summary = step_with("data: 4")["summary"][0];
  const double seconds = summary["t_max_us"].get<double>() / 1e6;
  EXPECT_NEAR(summary["tokens_per_s"].get<double>() * seconds, 32 * 512, 0.01);
  // Chowdhery et al. 2022: 6 N + 12 L h s for each token, with N = 12 L h^2 + V h. An H100 has 989 TFLOP/s.
  const double per_token = 6 * (12 * 8 * 1024.0 * 1024 + 32000 * 1024) + 12 * 8 * 1024 * 512;
  EXPECT_NEAR(summary["mfu"].get<double>(), per_token * 32 * 512 / (4 * 989e12 * seconds), 1e-6);
}

TEST(Training, TimedCallsAreCloseToExactInEveryKindOfParallelism) {
  for (const auto& [keys, part] : {std::pair("tensor: 4, data: 4, sequence_parallel: yes", "tensor"),
                                   {"tensor: 2, pipeline: 4, data: 2, overlap: [pipeline, tensor]", "pipeline"},
                                   {"context: 2, data: 8, context_method: allgather", "context"},
                                   {"context: 4, data: 4, context_method: alltoall", "context"},
                                   {"data: 16, zero: 3, overlap: none", "data"},
                                   {"data: 16, zero: 2, shard_group: 8", "data"},
                                   {"data: 16, experts: 16, expert: 16, experts_per_token: 2", "expert"}}) {
    const json fast = step_with(keys);
    EXPECT_GT(part_of(fast, part), 0) << keys;
    EXPECT_NEAR(time_of(fast) / time_of(step_with(keys, "--exact")), 1, 0.02) << keys;
  }
}

TEST(Training, OverlapHidesCallsAndAWorseFabricShowsThem) {
  const std::string keys = "data: 32, overlap: none";
  const json bare = step_with(keys);
  EXPECT_LT(part_of(step_with("data: 32"), "data"), part_of(bare, "data"));
  for (const std::string worse : {"fabric.adapters=2", "fabric.link=100GbE", "gpu.peer_bandwidth=20GB/s"}) {
    const json answer = step_with(keys, "--set " + worse);
    EXPECT_GT(part_of(answer, "data"), 1.5 * part_of(bare, "data")) << worse;
    EXPECT_NEAR(part_of(answer, "computation"), part_of(bare, "computation"), 0.01);
  }
}

// Rajbhandari et al. 2020: of a weight's 16 bytes, the stages of ZeRO shard 12, 2 and 2.
TEST(Training, ZeroShardsTheStatesOfTheModel) {
  const auto memory = [](int zero) {
    return step_with(fmt::format("data: 8, zero: {}", zero))["summary"][0]["memory_bytes"].get<double>();
  };
  const double weights = 12 * 8 * 1024.0 * 1024 + 32000 * 1024;
  EXPECT_NEAR(memory(0) - memory(1), weights * 12 * 7 / 8, 2);
  EXPECT_NEAR(memory(1) - memory(2), weights * 2 * 7 / 8, 2);
}

TEST(Training, ALayoutThatDoesNotFitSaysByHowMuch) {
  const json summary = step_with("data: 2", "--set gpu.memory=1GiB")["summary"][0];
  const double excess = summary["memory_bytes"].get<double>() / GiB.real() - 1;
  EXPECT_EQ(summary["fits"], false);
  EXPECT_THAT(summary["verdict"].get<std::string>(), HasSubstr(fmt::format("{:.1f} GiB", excess)));
}

TEST(Training, ASweepRanksTheLayoutsThatFit) {
  const Scratch scratch;
  const json rows = collsim_json("sweep " + scenario_with(scratch, "tensor: auto, pipeline: auto") +
                                 " --ranks 4 --set gpu.memory=2GiB -o " + scratch.path("out"))["rows"];
  std::vector<double> of_runs;
  for (const auto& [tensor, pipeline] : {std::pair(1, 1), {1, 2}, {1, 4}, {2, 1}, {2, 2}, {4, 1}}) {
    const json run =
        step_with(fmt::format("tensor: {}, pipeline: {}", tensor, pipeline), "--ranks 4 --set gpu.memory=2GiB");
    if (run["summary"][0]["fits"] == true) of_runs.push_back(time_of(run));
  }
  std::ranges::sort(of_runs);
  ASSERT_EQ(rows.size(), of_runs.size());
  EXPECT_THAT(rows.size(), AllOf(testing::Gt(1U), testing::Lt(6U)));
  for (std::size_t nth = 0; nth < rows.size(); ++nth)
    EXPECT_NEAR(rows[nth]["t_max_us"].get<double>(), of_runs[nth], 0.01);
}

TEST(Training, ASweepRecommendsOnlyALayoutWithRoomForBuffers) {
  const Scratch scratch;
  const std::string sweep = "sweep " + scenario_with(scratch, "tensor: auto") + " --ranks 4";
  const json fastest = collsim_json(sweep)["rows"][0];
  EXPECT_EQ(fastest["recommended"], true);
  const json rows = collsim_json(
      fmt::format("{} --set gpu.memory={}", sweep, fastest["memory_bytes"].get<std::int64_t>() + 1))["rows"];
  EXPECT_EQ(rows[0]["tensor"], fastest["tensor"]);
  EXPECT_EQ(rows[0]["recommended"], false);
  EXPECT_EQ(rows[1]["recommended"], true);
}

TEST(Training, AShippedModelKeepsItsRanksUnderAnotherName) {
  EXPECT_EQ(collsim_json("run --workload llama3-8b")["summary"], collsim_json("run llama3-8b")["summary"]);
}

TEST(Training, WhatCannotBeLaidOutIsRefusedByName) {
  for (const auto& [keys, flags, cause] :
       {std::tuple("tensor: 3", "", "training.tensor: the number of heads must be a multiple of 3"),
        {"tensor: 4", "--ranks 6", "6 ranks are no multiple"},
        {"data: 4", "--ranks 8", "is 4 GPUs, not 8"},
        {"data: 5", "", "training.global_batch"},
        {"interleave: 2", "", "needs a pipeline"},
        {"pipeline: 16", "", "8 layers cannot fill 16 chunks"},
        {"tensor: auto", "", "collsim sweep"},
        {"shard_group: 2", "", "nothing is sharded"},
        {"tensr: 2", "", "tensor"},
        {"data: 2", "--platform fdr-fat-tree", "needs GPUs"},
        {"data: 2", "--engine hockney", "sees no pipeline"}}) {
    const Scratch scratch;
    const ProcessResult run = collsim("run " + scenario_with(scratch, keys) + " " + flags);
    EXPECT_EQ(run.status, 2) << keys;
    EXPECT_THAT(run.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace collsim::test
