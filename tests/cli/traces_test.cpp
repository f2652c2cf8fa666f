#include <fmt/format.h>
#include <zlib.h>

#include <numeric>

#include "support/support.hpp"

namespace collsim::test {
namespace {

using nlohmann::json;

/// Times are in microseconds.
json kernel(double start, double duration, int stream = 7) {
  return {{"cat", "kernel"}, {"name", "gemm"}, {"ts", start}, {"dur", duration}, {"args", {{"stream", stream}}}};
}

/// Of 256 MiB.
json call(const std::string& name, const std::vector<int>& ranks, double start, double duration, int stream = 7) {
  json event = kernel(start, duration, stream);
  event["name"] = "ncclDevKernel_Generic";
  event["args"].update({{"Collective name", name},
                        {"In msg nelems", 1 << 26},
                        {"dtype", "Float"},
                        {"Group size", ranks.size()},
                        {"Process Group Ranks", json(ranks).dump()}});
  return event;
}

std::string trace(int rank, int world, const std::vector<json>& events) {
  return json{{"schemaVersion", 1},
              {"deviceProperties", {{{"name", "NVIDIA A100-SXM4-80GB"}}}},
              {"distributedInfo", {{"rank", rank}, {"world_size", world}}},
              {"traceEvents", events}}
      .dump();
}

double step_time(const std::string& arguments) { return collsim_json("run " + arguments)["summary"][0]["t_max_us"]; }

double allreduce_time(const std::string& flags) {
  return collsim_json("run --platform dgx-a100 --collective allreduce --method single --sizes 256MiB " +
                      flags)["rows"][0]["t_max_us"];
}

TEST(Traces, ACallTakesItsSimulatedTimeAndWaitingIsNotTransfer) {
  const Scratch scratch;
  // The first rank waits 40 ms for the second, and the transfer took 30 ms.
  scratch.write("a.json", trace(0, 2, {kernel(0, 10e3), call("allreduce", {0, 1}, 10e3, 70e3), kernel(80e3, 5e3)}));
  scratch.write("b.json", trace(1, 2, {kernel(0, 50e3), call("allreduce", {0, 1}, 50e3, 30e3), kernel(80e3, 5e3)}));
  for (const std::string flags : {"", "--set gpu.peer_bandwidth=2GB/s"})
    EXPECT_NEAR((step_time(scratch.path("") + " " + flags) - 55e3) / allreduce_time("--ranks 2 " + flags), 1, 0.01);
  EXPECT_THAT(collsim_json("run " + scratch.path(""))["notes"].dump(), HasSubstr("20.00 ms of that was waiting"));
}

TEST(Traces, ACallOnItsOwnStreamIsHiddenUntilTheLinkIsTooSlow) {
  const Scratch scratch;
  const std::string file = scratch.write(
      "a.json", trace(0, 2, {kernel(0, 10e3), call("allreduce", {0, 1}, 10e3, 5e3, 20), kernel(10e3, 40e3)}));
  EXPECT_NEAR(step_time(file), 50e3, 1);
  const std::string slow = " --set gpu.peer_bandwidth=2GB/s";
  EXPECT_NEAR((step_time(file + slow) - 10e3) / allreduce_time("--ranks 2" + slow), 1, 0.01);
}

TEST(Traces, OneCompressedRankStandsForItsPeers) {
  const Scratch scratch;
  std::vector<int> all(32);
  std::iota(all.begin(), all.end(), 0);
  const std::string text = trace(3, 32, {kernel(0, 10e3), call("allreduce", all, 10e3, 1e3), kernel(11e3, 5e3)});
  gzFile file = gzopen(scratch.path("a.json.gz").c_str(), "wb");
  gzputs(file, text.c_str());
  gzclose(file);
  EXPECT_NEAR((step_time(scratch.path("")) - 15e3) / allreduce_time("--ranks 32"), 1, 0.01);
}

TEST(Traces, APipelineNeedsARankOfEachStage) {
  const Scratch scratch;
  scratch.write("a.json", trace(0, 4, {kernel(0, 10e3), call("send", {0, 2}, 10e3, 1e3)}));
  EXPECT_THAT(collsim("run " + scratch.path("")).errors, HasSubstr("no trace is of the stage with the ranks 2 to 3"));
  scratch.write("b.json", trace(3, 4, {call("recv", {1, 3}, 0, 11e3), kernel(11e3, 20e3)}));
  // 256 MiB cannot cross an NVLink of 240 GB/s in less than 1.1 ms.
  EXPECT_THAT(step_time(scratch.path("")), AllOf(testing::Gt(31.1e3), testing::Lt(33e3)));
}

TEST(Traces, WhatATraceLacksIsNamed) {
  json unnamed = call("allreduce", {0, 1}, 10, 10);
  unnamed["args"].erase("Collective name");
  const std::string sound = trace(0, 2, {kernel(0, 10), call("allreduce", {0, 1}, 10, 10)});
  for (const auto& [text, other, cause] :
       {std::tuple(trace(0, 2, {kernel(0, 10), unnamed}), std::string(), "lack 'Collective name'"),
        {trace(0, 2, {}), "", "it has no kernels"},
        {sound.substr(0, sound.size() - 9), "", "damaged"},
        {replaced(sound, "distributedInfo", "other"), "", "no 'distributedInfo'"},
        {replaced(sound, "[0,1]", "[1,1]"), "", "cannot be one of rank 0"},
        {sound, sound, "not of one run"},
        {sound, trace(1, 2, {kernel(0, 10)}), "Profile the same steps"}}) {
    const Scratch scratch;
    scratch.write("a.json", text);
    if (!other.empty()) scratch.write("b.json", other);
    const ProcessResult run = collsim("run " + scratch.path(""));
    EXPECT_EQ(run.status, 2) << cause;
    EXPECT_THAT(run.errors, AllOf(HasSubstr(".json"), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace collsim::test
