// The made-up logs of tests/cases/verdicts and tests/cases/nccl, each of which stands for a kind of input.

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

struct VerdictCase {
  std::string arguments;
  std::string status;
  /// In the verdict's headline, hardware or caveat.
  std::vector<std::string> words;
};

/// Files are in the folder, and EDR, HDR and H100 stand for those platforms.
std::string case_arguments(const std::string& folder, const std::string& arguments) {
  std::vector<std::string> words;
  for (const std::string_view word : split_words(arguments)) {
    if (word.ends_with("/*")) {
      for (const auto& entry :
           std::filesystem::directory_iterator(case_file(folder + std::string(word.substr(0, word.size() - 1)))))
        words.push_back(entry.path());
    } else if (word == "EDR" || word == "HDR" || word == "H100") {
      words.push_back(word == "H100" ? "--platform dgx-h100" : fmt::format("--platform {}-fat-tree", lower_case(word)));
    } else {
      const bool is_file = word.ends_with(".txt") || word.ends_with(".csv") || word.ends_with(".json");
      words.push_back(is_file ? case_file(folder + std::string(word)) : std::string(word));
    }
  }
  return join(words, " ");
}

void expect_verdicts(const std::string& command, const std::string& folder, const std::vector<VerdictCase>& cases) {
  for (const auto& [arguments, status, words] : cases) {
    const nlohmann::json verdict = collsim_json(command + " " + case_arguments(folder, arguments))["verdict"];
    EXPECT_EQ(verdict["status"], status) << arguments << verdict;
    for (const std::string& word : words) EXPECT_THAT(verdict.dump(), HasSubstr(word)) << arguments;
  }
}

const std::string judge_quickly = "validate --engine flow";

nlohmann::json of_case(const std::string& command, const std::string& arguments) {
  return collsim_json(command + " " + case_arguments("", arguments));
}

TEST(VerdictCases, TheFabricIsWorkedOutFromTheFile) {
  expect_verdicts(judge_quickly, "verdicts/",
                  {{"edr-osu-latency.txt", "healthy", {R"("judged_as":"EDR")", "If your links are HDR, this is half"}},
                   {"hdr-osu-bw.txt", "healthy", {R"("judged_as":"HDR")"}},
                   {"ndr-pingpong-allreduce.txt", "healthy", {R"("judged_as":"NDR")"}},
                   {"omnipath-pingpong.txt", "healthy", {"Omni-Path", "psm2"}},
                   {"omnipath-pingpong.txt --set fabric.link=OPA", "healthy", {"Omni-Path"}},
                   {"slingshot-osu-latency.txt", "healthy", {"Slingshot-11"}},
                   {"efa-osu-latency.txt", "healthy", {"EFA"}},
                   {"roce25-osu-bw.txt", "healthy", {"RoCE-25"}},
                   {"two-rails-osu-bw.txt", "healthy", {"2 x HDR"}},
                   {"../tcp-ipoib-pingpong.txt", "faulty", {"TCP"}},
                   {"../tcp-gige-osu-bw.txt", "faulty", {"TCP"}},
                   {"../edr-1x-pingpong.txt", "unknown", {"only a guess", "--hardware"}}});
}

TEST(VerdictCases, WhatTheUserNamesIsNeverReplaced) {
  expect_verdicts(judge_quickly, "verdicts/",
                  {{"edr-osu-latency.txt HDR", "faulty", {R"("judged_as":"hdr-fat-tree")"}},
                   {"edr-osu-latency.txt --hardware Slingshot-11", "faulty", {R"("judged_as":"Slingshot-11")"}},
                   {"efa-osu-latency.txt EDR", "faulty", {}},
                   {"../nccl/b200-at-a100-speed.txt --hardware A100", "healthy", {"A100"}}});
}

TEST(VerdictCases, SlowSizesAndEarlyEndsAreNotHealthy) {
  expect_verdicts(judge_quickly, "verdicts/",
                  {{"none-in-range-latency.txt EDR", "suspect", {"GPU buffers"}},
                   {"none-in-range-reduce.txt EDR", "unknown", {"4.5x slower", "--library"}},
                   {"after-update.txt --baseline before-update.txt EDR", "faulty", {"slower than its baseline"}},
                   {"before-update.txt --baseline before-update.txt EDR", "healthy", {"baseline"}},
                   {"dip-osu-bw.txt EDR", "faulty", {"from 16 KiB to 64 KiB", "no known cause"}},
                   {"last-size-osu-bw.txt HDR", "faulty", {"at 4 MiB"}},
                   {"time-limit-osu-latency.txt EDR", "suspect", {"after 4 KiB", "time limit"}},
                   {"stops-osu-bw.txt EDR", "suspect", {"after 512 B", "hung"}},
                   {"short-range-osu-latency.txt EDR", "healthy", {"Bandwidth was not tested"}},
                   {"cliff-allreduce.txt EDR", "unknown", {"4.7-fold from 32 KiB to 64 KiB", "algorithm"}}});
  EXPECT_THAT(of_case(judge_quickly, "verdicts/cliff-allreduce.txt EDR").dump(), Not(HasSubstr("lanes")));
}

TEST(VerdictCases, TheLogsOwnComplaintsAreRead) {
  expect_verdicts(judge_quickly, "verdicts/",
                  {{"retry-exceeded-osu-bw.txt HDR", "faulty", {"mlx5_0 of dunlin22", "stopped answering"}},
                   {"memlock-no-rows.txt", "faulty", {"ruff05", "locked memory"}},
                   {"no-device-allreduce.txt EDR", "faulty", {"snipe14", "another transport"}},
                   {"segfault-osu-alltoall.txt EDR", "faulty", {"godwit03", "crashed"}},
                   {"harmless-warning-osu-bw.txt", "healthy", {}},
                   {"../nccl/warn-retries.txt", "faulty", {"mlx5_5 of dunlin2", "status 12"}},
                   {"../nccl/warn-port-error.txt", "suspect", {"mlx5_2 of dunlin4", "went down"}}});
  EXPECT_THAT(of_case(judge_quickly, "verdicts/retry-exceeded-osu-bw.txt")["findings"][0]["message"].get<std::string>(),
              HasSubstr("Transport retry count exceeded on mlx5_0:1/IB"));
  EXPECT_THAT(of_case(judge_quickly, "nccl/warn-retries.txt")["findings"][0]["message"].get<std::string>(),
              HasSubstr("NCCL WARN NET/IB: Got completion from peer"));
  EXPECT_THAT(of_case(judge_quickly, "verdicts/no-device-allreduce.txt EDR")["findings"].dump(),
              Not(HasSubstr("cause is unknown")));
}

TEST(VerdictCases, TestsBelowMpiAreRead) {
  expect_verdicts(judge_quickly, "verdicts/",
                  {{"ib-write-bw.txt", "healthy", {R"("judged_as":"HDR")"}},
                   {"ib-read-lat.txt", "healthy", {R"("judged_as":"EDR")"}},
                   {"ib-read-lat.txt EDR", "healthy", {}},
                   {"ib-send-bw-slow.txt EDR", "faulty", {"6.467 GB/s"}},
                   {"ucx-tag-bw.txt", "healthy", {R"("judged_as":"HDR")"}}});
  EXPECT_EQ(of_case("read", "verdicts/ib-write-bw.txt")["rows"].size(), 23);
  EXPECT_EQ(of_case("read", "verdicts/ib-read-lat.txt")["rows"].size(), 23);
  // 6167.00 and 23323.44 times 2^20 bytes a second.
  EXPECT_NEAR(of_case("read", "verdicts/ib-send-bw-slow.txt")["rows"][0]["mbytes_per_s"].get<double>(), 6466.6, 0.1);
  const nlohmann::json ucx = of_case("read", "verdicts/ucx-tag-bw.txt")["rows"];
  ASSERT_EQ(ucx.size(), 1);
  EXPECT_EQ(ucx[0]["bytes"], 1048576);
  EXPECT_NEAR(ucx[0]["mbytes_per_s"].get<double>(), 24456.4, 0.1);
}

TEST(VerdictCases, NcclLogsAreJudgedByTheirOwnGpusAndFlags) {
  expect_verdicts(judge_quickly, "nccl/",
                  {{"blank-redop-alltoall.txt", "healthy", {}},
                   {"blank-redop-hypercube.txt", "unknown", {}},
                   {"split-rails.txt", "healthy", {}},
                   {"split-nodes-slow.txt", "faulty", {"NVLinks"}},
                   {"untitled-alltoall.txt H100", "faulty", {}},
                   {"cputime-slow.txt H100", "faulty", {}},
                   {"blocking.txt", "healthy", {"includes a wait"}},
                   {"aggregated.txt", "healthy", {"aggregated"}},
                   {"results.json", "healthy", {}},
                   {"devices-trimmed.txt H100", "faulty", {}},
                   {"devices-trimmed.txt H100 --ranks 64", "faulty", {}},
                   {"devices-absent.txt", "unknown", {"GPU model is not known"}},
                   {"devices-absent.txt --hardware A100", "faulty", {}},
                   {"b200-healthy.txt", "healthy", {R"("judged_as":"B200")"}},
                   {"b200-4-nodes-healthy.txt", "healthy", {R"("judged_as":"B200")"}},
                   {"b200-at-a100-speed.txt", "faulty", {}},
                   {"nvl72-healthy.txt", "healthy", {"GB200", "72 GPUs"}},
                   {"nvl72-without-nvlink.txt", "suspect", {"through their adapters"}},
                   {"mi300x-slow.txt", "faulty", {"MI300X"}},
                   {"mi300x-healthy.txt", "healthy", {"MI300X"}},
                   {"hung.txt", "suspect", {"at 4 MiB of 8 GiB"}},
                   {"max-bytes-reduced.txt", "healthy", {}},
                   {"collapse-middle.txt", "suspect", {"from 16 MiB to 64 MiB"}},
                   {"collapse-last.txt", "suspect", {"at 8 GiB"}}});
  for (const std::string file : {"b200-healthy.txt", "b200-4-nodes-healthy.txt", "nvl72-healthy.txt"})
    EXPECT_THAT(of_case(judge_quickly, "nccl/" + file)["findings"], IsEmpty()) << file;
  const std::string in_one_domain = replaced(
      replaced(file_text(case_file("nccl/nvl72-without-nvlink.txt")), "MNNVL 0", "MNNVL 1"), "nNodes 4", "nNodes 1");
  EXPECT_THAT(collsim("validate -", in_one_domain).output, testing::StartsWith("Verdict: faulty"));
  EXPECT_THAT(collsim("validate -", replaced(file_text(case_file("nccl/b200-healthy.txt")), "B200", "X900")).output,
              testing::StartsWith("Verdict: unknown"));
}

TEST(VerdictCases, AnNcclRunThatWasNotJudgedIsNotHealthy) {
  const std::string hung = file_text(case_file("nccl/hung.txt"));
  EXPECT_THAT(collsim("validate -", hung.substr(0, hung.find("out-of-place"))).output,
              testing::StartsWith("Verdict: suspect"));
  EXPECT_EQ(of_case(judge_quickly, "verdicts/hdr-osu-bw.txt nccl/b200-at-a100-speed.txt")["verdict"]["status"],
            "unknown");
}

TEST(VerdictCases, NcclTablesAreNamedAndCounted) {
  struct Read {
    std::string file;
    std::string benchmark;
    int ranks;
    int groups;
  };
  for (const auto& [file, benchmark, ranks, groups] :
       std::vector<Read>{{"blank-redop-alltoall.txt", "Alltoall", 8, 1},
                         {"blank-redop-hypercube.txt", "Hypercube", 8, 1},
                         {"split-rails.txt", "Allreduce", 4, 8},
                         {"untitled-gather.txt", "Gather or Scatter", 8, 1},
                         {"untitled-sendrecv.txt", "Sendrecv", 2, 1},
                         {"untitled-alltoall.txt", "Alltoall", 16, 1},
                         {"timestamps.txt", "Allreduce", 8, 1},
                         {"results.json", "Allreduce", 16, 1},
                         {"devices-trimmed.txt", "Allreduce", 64, 1},
                         {"devices-absent.txt", "Allreduce", 32, 1}}) {
    const nlohmann::json read = of_case("read", "nccl/" + file);
    EXPECT_THAT(read["warnings"], IsEmpty()) << file;
    for (const nlohmann::json& row : read["rows"]) {
      EXPECT_EQ(std::tuple(row["benchmark"], row["ranks"], row["groups"], row["status"]),
                std::tuple(benchmark, ranks, groups, "ok"))
          << file;
    }
  }
  EXPECT_EQ(of_case("read", "nccl/blank-redop-alltoall.txt")["rows"].size(), 11);
  EXPECT_EQ(of_case("read", "nccl/devices-trimmed.txt")["rows"][0]["ppn"], 8);
  // 8 MiB at 22.56 GB/s.
  EXPECT_NEAR(of_case("read", "nccl/cputime-slow.txt")["rows"][0]["t_avg_us"].get<double>(), 371.8, 0.1);
  const std::string results = file_text(case_file("nccl/results.json"));
  EXPECT_EQ(of_case("read", "nccl/results.json")["rows"].size(), 5);
  for (const std::string& text : {results, results.substr(0, results.size() / 2)}) {
    const ProcessResult result = collsim("validate - --notes", text);
    EXPECT_THAT(result.output + result.errors, Not(HasSubstr("do-not-print")));
  }
  EXPECT_THAT(collsim("validate -", replaced(results, R"("nwrong":0.0)", R"("nwrong":3.0)")).output,
              HasSubstr("wrong data"));
}

TEST(VerdictCases, ATableAloneOrAListWithoutItsEndIsCountedByItsBusBandwidth) {
  const std::string whole = file_text(case_file("nccl/devices-trimmed.txt"));
  const std::size_t header = whole.rfind('\n', whole.find("algbw"));
  for (const std::string& text : {whole.substr(header), whole.substr(0, whole.find("...")) + whole.substr(header)})
    EXPECT_EQ(read_text(text).tables.at(0).ranks, 64);
}

TEST(VerdictCases, LocateCallsNothingHealthyThatItCouldNotTest) {
  expect_verdicts("locate", "verdicts/",
                  {{"split-racks.csv", "faulty", {"rackA-n01 to rackA-n06", "rackB-n01 to rackB-n06", "25%"}},
                   {"all-zero.csv", "faulty", {"failed"}},
                   {"crashed-pairs/*", "faulty", {"knot4 fails"}},
                   {"hung-pair/*", "faulty", {"pipit4 runs at 49%", "no result: pipit1 with pipit2"}},
                   {"scattered.csv", "unknown", {"vary by"}},
                   {"all-slow.csv EDR", "faulty", {"25%"}},
                   {"all-slow.csv --hardware RoCE-25", "healthy", {}},
                   {"all-slow.csv --pass-mark 90Gb/s", "faulty", {"pass mark"}},
                   {"all-slow.csv", "unknown", {"Only differences"}},
                   {"many-pairs.txt", "faulty", {"wader5"}},
                   {"mpigraph.txt", "faulty", {"egret3 runs at 26%"}},
                   {"../nccl/pairs-one-adapter.txt", "faulty", {"knot3:mlx5_1 runs at 50%"}}});
  EXPECT_THAT(of_case("locate", "verdicts/scattered.csv")["suspects"], IsEmpty());
  const nlohmann::json suspects = of_case("locate", "nccl/pairs-one-adapter.txt")["suspects"];
  ASSERT_EQ(suspects.size(), 1);
  EXPECT_EQ(suspects[0]["kind"], "adapter");
}

TEST(VerdictCases, ImportsLeaveOutRoutersAndKeepJobsOffServiceNodes) {
  for (const std::string file : {"iblinkinfo-no-peer.txt", "ibnetdiscover-router.txt", "ibnetdiscover-p-router.txt"}) {
    const ProcessResult result = collsim("topology --import " + case_file("verdicts/" + file));
    EXPECT_THAT(result.output, HasSubstr("8 nodes")) << file;
    EXPECT_THAT(result.output + result.errors, HasSubstr(file.starts_with("ibl") ? "did not answer" : "router"));
  }
  const Scratch scratch;
  const std::string site = scratch.path("site.yaml");
  const ProcessResult imported =
      collsim("topology --import " + case_file("verdicts/ibnetdiscover-service.txt") + " -o " + site);
  EXPECT_THAT(imported.output + imported.errors, HasSubstr("admin1, login1, mds1, ufm1"));
  EXPECT_THAT(collsim("locate --plan --platform " + site).output,
              AllOf(HasSubstr("shrike08"), Not(HasSubstr("admin1")), Not(HasSubstr("ufm1"))));
  const std::string run = "run --collective barrier --engine flow --ppn 1 --platform " + site;
  const nlohmann::json row = collsim_json(run)["rows"][0];
  EXPECT_EQ(row["ranks"], 8);
  EXPECT_EQ(row["t_max_us"], collsim_json(run + " --hosts shrike[01-08]")["rows"][0]["t_max_us"]);
  EXPECT_THAT(collsim(run + " --ranks 9").errors, HasSubstr("placement.service_hosts"));
  EXPECT_EQ(collsim_json(run + " --set placement.service_hosts=[ufm1]")["rows"][0]["ranks"], 11);
}

/// An osu_bw log of an HDR pair, at a share of its speed.
std::string pair_log(double speed) {
  std::string text = "# OSU MPI Bandwidth Test v7.3\n# Size Bandwidth (MB/s)\n";
  for (int size = 1; size <= 4 << 20; size *= 2)
    text += fmt::format("{} {:.2f}\n", size, speed * size / (0.2 + size / 24500.0));
  return text;
}

TEST(Peers, OutliersAndMissedPassMarksAreNamedInOneScreen) {
  const Scratch scratch;
  std::string files;
  for (int pair = 0; pair < 60; ++pair) {
    const double speed = pair == 7 ? 0.5 : pair == 30 ? 0.85 : 1 - 0.001 * (pair % 10);
    files += " " + scratch.write(fmt::format("bw_n{:03}_n{:03}.txt", 2 * pair, 2 * pair + 1),
                                 pair == 41 ? "" : pair_log(speed));
  }
  const std::string output = collsim("validate --engine flow --pass-mark 190Gb/s" + files).output;
  EXPECT_LE(std::ranges::count(output, '\n'), 36) << output;
  std::map<std::string, nlohmann::json> hosts;
  const nlohmann::json result = collsim_json("validate --engine flow --pass-mark 190Gb/s" + files);
  for (const nlohmann::json& finding : result["findings"]) hosts[finding["kind"]] = finding["hosts"];
  EXPECT_EQ(hosts["outlier"], nlohmann::json({"n014", "n015", "n060", "n061"}));
  EXPECT_EQ(hosts["pass-mark"], hosts["outlier"]);
  EXPECT_THAT(output, HasSubstr("bw_n082_n083.txt"));
}

TEST(Peers, TheUsersOwnMarkDecidesWhatIsOtherwiseUnknown) {
  const std::string slow = "validate --engine flow --fail-on warning " + case_file("edr-1x-pingpong.txt");
  EXPECT_EQ(collsim(slow).status, 1);
  EXPECT_EQ(collsim(replaced(slow, "warning", "fault")).status, 0);
  EXPECT_EQ(collsim(slow + " --pass-mark 2GB/s").status, 0);
  EXPECT_EQ(collsim(slow + " --pass-mark 2GB/s --pass-mark 0.5us").status, 1);
  EXPECT_EQ(collsim(slow + " --baseline " + case_file("edr-1x-pingpong.txt")).status, 0);
  for (const std::string wrong :
       {" --pass-mark 2", " --hardware EDR --platform ideal", " --hardware B200", " --hardware Myrinet"})
    EXPECT_EQ(collsim(slow + wrong).status, 2) << wrong;
}

}  // namespace
}  // namespace collsim::test
