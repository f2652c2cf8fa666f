#include <nlohmann/json.hpp>
#include <sstream>

#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

class Verdicts : public testing::Test {
 protected:
  static nlohmann::json judge(const std::string& arguments) {
    return collsim_json("validate --engine flow " + arguments);
  }

  /// "severity kind" of each finding above a note.
  static std::vector<std::string> causes_in(const nlohmann::json& result) {
    std::vector<std::string> causes;
    for (const nlohmann::json& finding : result["findings"]) {
      if (finding["severity"] != "note")
        causes.push_back(finding["severity"].get<std::string>() + " " + finding["kind"].get<std::string>());
    }
    return causes;
  }

  /// The simulator's output stands in for a run.
  std::string simulated(const std::string& name, const std::string& arguments) {
    return scratch.write(name,
                         collsim("run --engine flow --method imb --format imb --sizes 4:1MiB " + arguments).output);
  }

  Scratch scratch;
  std::string edr = " --platform edr-fat-tree";
  std::string hdr = " --platform hdr-fat-tree";
};

TEST_F(Verdicts, EachCaseHasOneCauseAndSaysWhatToDo) {
  struct Expected {
    std::string file;
    std::string flags;
    std::string cause;
    std::vector<std::string> words;
  };
  for (const auto& [file, flags, cause, words] : std::vector<Expected>{
           {"tcp-gige-osu-bw.txt", edr, "fault tcp", {"gigabit", "--mca pml ucx"}},
           {"tcp-ipoib-pingpong.txt", edr, "fault tcp", {"IPoIB", "--mca pml ucx"}},
           {"one-rail-of-two-osu-bw.txt", edr + " --set fabric.adapters=2", "fault one-rail", {"UCX_MAX_RNDV_RAILS"}},
           {"osu-cuda-dh-bw.txt", hdr, "warning gpu-buffers", {"GPUDirect", "copy path"}},
           {"imb-gpu-banner.txt", hdr, "warning gpu-buffers", {"GPUDirect"}},
           {"provider-half-osu-bw.txt", edr, "fault slow-link", {"provider", "ib_write_bw", "PCIe 3 x8"}},
           {"edr-1x-pingpong.txt", edr, "fault slow-link", {"EDR link on one lane", "ib_write_bw"}},
           {"same-core-pingpong.txt", "", "fault shared-core", {"time slice", "--bind-to core"}},
           {"imb-one-process.txt", "", "fault single-rank", {"launcher"}}}) {
    const nlohmann::json result = judge(case_file(file) + flags);
    ASSERT_THAT(causes_in(result), ElementsAre(cause)) << file;
    const nlohmann::json& finding = result["findings"][0];
    EXPECT_EQ(result["verdict"]["status"], cause.starts_with("fault") ? "faulty" : "suspect");
    EXPECT_EQ(finding["file"], case_file(file));
    EXPECT_NE(finding["advice"], "");
    EXPECT_NE(finding["command"], "");
    for (const std::string& word : words) EXPECT_THAT(finding["message"].get<std::string>(), HasSubstr(word)) << file;
  }
}

TEST_F(Verdicts, SoundRunsAreHealthyAndTheirNotesFolded) {
  for (const std::string& arguments : {case_file("healthy-edr-pingpong.txt") + edr,
                                       case_file("two-rails-pingpong.txt") + hdr + " --set fabric.adapters=2",
                                       case_file("hdr100-osu-bw.txt") + hdr + " --set fabric.link=HDR100",
                                       case_file("healthy-edr-pingpong.txt") + edr + " --ppn 32"})
    EXPECT_EQ(judge(arguments)["verdict"]["status"], "healthy") << arguments;
  const std::string cache = case_file("sendrecv-cache-drop.txt") + edr;
  const nlohmann::json findings = judge(cache)["findings"];
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0]["kind"], "cache");
  EXPECT_THAT(collsim("validate " + cache).output,
              AllOf(testing::StartsWith("Verdict: healthy"), Not(HasSubstr("-off_cache"))));
  EXPECT_THAT(collsim("validate --notes " + cache).output, HasSubstr("-off_cache"));
}

// Six rounds of messages between nodes cannot take as little as this on FDR, but no link's bandwidth is exceeded.
TEST_F(Verdicts, TimesBelowTheRangeAreNotCountedAsWithinIt) {
  const std::string file = scratch.write(
      "fast.txt", "# OSU MPI Allreduce Latency Test v5.8\n# Size Avg Latency(us)\n4 3.1\n8 3.1\n16 3.2\n");
  EXPECT_THAT(judge(file + " --ranks 64 --ppn 1")["verdict"]["headline"].get<std::string>(),
              HasSubstr("3 of 3 times are faster than the range"));
}

TEST_F(Verdicts, RunsThatDisagreeAreJudgedApart) {
  const nlohmann::json result = judge(case_file("ab-two-runs.txt") + edr);
  EXPECT_THAT(causes_in(result), ElementsAre("fault tcp"));
  EXPECT_THAT(result["verdict"]["headline"].get<std::string>(),
              AllOf(HasSubstr("(run 1)"), HasSubstr("run 2, which is healthy")));
  EXPECT_EQ(result["rows"][0]["measured_us"], 19.18);
  EXPECT_EQ(result["rows"][23]["measured_us"], 1.15);
  EXPECT_EQ(result["rows"][23]["run"], 2);
}

TEST_F(Verdicts, CopiesThatEachRanAloneAreOneFinding) {
  const std::string copy =
      "# Intel(R) MPI Benchmarks 2021.3, MPI-1 part\n# Benchmarking Allreduce\n# #processes = 1\n#bytes #repetitions "
      "t_min[usec] t_max[usec] t_avg[usec]\n8 1000 0.03 0.03 0.03\n# All processes entering MPI_Finalize\n";
  EXPECT_THAT(causes_in(judge(scratch.write("alone.txt", copy + copy))), ElementsAre("fault single-rank"));
  EXPECT_EQ(collsim("read " + case_file("imb-one-process.txt")).status, 2);
}

TEST_F(Verdicts, OneSlowLinkExplainsAllTables) {
  const std::string slot = " --ppn 1 --set node.adapter_bandwidth=1.6GB/s";
  const nlohmann::json result = judge(simulated("pair.txt", "--collective pingpong" + slot) + " " +
                                      simulated("all.txt", "--collective allgather --ranks 8" + slot));
  EXPECT_THAT(causes_in(result), ElementsAre("fault slow-link"));
  EXPECT_EQ(result["findings"][0]["rows"].size(), 2);
}

TEST_F(Verdicts, ASoundPingPongRulesTheLinksOut) {
  const std::string slow =
      simulated("all.txt", "--collective allgather --ranks 8 --ppn 1 --set node.adapter_efficiency=23%");
  const nlohmann::json alone = judge(slow)["findings"][0];
  EXPECT_THAT(alone["candidates"].get<std::vector<std::string>>(),
              testing::IsSupersetOf({"links that have lost lanes", "adapters in narrow PCIe slots"}));
  EXPECT_THAT(alone["message"].get<std::string>(), HasSubstr("these runs cannot tell apart"));
  const nlohmann::json both = judge(slow + " " + simulated("pair.txt", "--collective pingpong --ppn 1"))["findings"][0];
  EXPECT_EQ(both["kind"], "too-slow");
  EXPECT_THAT(both["candidates"].get<std::vector<std::string>>(), Not(Contains("links that have lost lanes")));
}

TEST_F(Verdicts, ATaperIsFoundBySimulation) {
  const std::string file = simulated(
      "all.txt",
      "--collective alltoall --algorithm pairwise --ranks 72 --ppn 1 --set fabric.oversubscription=8 --empty-machine");
  EXPECT_THAT(judge(file + " --empty-machine")["findings"][0]["candidates"].get<std::vector<std::string>>(),
              Contains(HasSubstr("oversubscribed")));
}

TEST_F(Verdicts, FailOnSetsTheExitStatus) {
  const std::string suspect = "validate --engine flow " + case_file("imb-gpu-banner.txt") + hdr;
  EXPECT_EQ(collsim(suspect).status, 0);
  EXPECT_EQ(collsim(suspect + " --fail-on fault").status, 0);
  EXPECT_EQ(collsim(suspect + " --fail-on warning").status, 1);
  EXPECT_EQ(collsim(suspect + " --fail-on note").status, 2);
  EXPECT_EQ(collsim("validate --fail-on fault " + case_file("same-core-pingpong.txt")).status, 1);
}

TEST_F(Verdicts, FindingsNameTheHostsOfTheirFile) {
  const std::string file = case_file("tcp-ipoib-pingpong.txt");
  EXPECT_EQ(judge(file + edr + " --hosts-of " + file + "=n[7-8]")["findings"][0]["hosts"],
            nlohmann::json({"n7", "n8"}));
  const std::string launched =
      scratch.write("log.txt", "mpirun -n 2 -H wren1,wren2 IMB-MPI1 PingPong\n" + file_text(file));
  EXPECT_EQ(judge(launched + edr)["findings"][0]["hosts"], nlohmann::json({"wren1", "wren2"}));
}

TEST_F(Verdicts, EachFileMayHaveItsOwnRanksAndRanksPerNode) {
  const std::string table = "# OSU MPI Allreduce Latency Test v5.9\n# Size Avg Latency(us)\n8 6.00\n";
  const std::string small = scratch.write("small.txt", table);
  const std::string large = scratch.write("large.txt", table);
  const nlohmann::json rows = judge(
      small + " " + large + " --ppn 8 --ranks-of small.txt=16 --ranks-of large.txt=32 --ppn-of large.txt=4")["rows"];
  EXPECT_EQ(rows[0]["ranks"], 16);
  EXPECT_EQ(rows[0]["ppn"], 8);
  EXPECT_EQ(rows[1]["ranks"], 32);
  EXPECT_EQ(rows[1]["ppn"], 4);
}

TEST_F(Verdicts, ACrashAfterTheLastRowIsAFault) {
  const std::string file = scratch.write(
      "log.txt",
      "# OSU MPI Latency Test v5.9\n# Size Latency (us)\n1 1.50\n2 1.50\nmpirun noticed that process rank 1 "
      "exited on signal 11 (Segmentation fault).\n");
  EXPECT_THAT(causes_in(judge(file)), ElementsAre("fault run-died"));
}

TEST_F(Verdicts, TheForumFilesFirstTenLinesExplainBothDeaths) {
  std::istringstream output(collsim("validate FORUM").output);
  std::string first;
  std::string line;
  for (int count = 0; count < 10 && std::getline(output, line); ++count) first += std::string(trim(line)) + " ";
  EXPECT_THAT(first, AllOf(HasSubstr("Allgather at 1024 ranks died at 4 MiB"), HasSubstr("32-bit overflow"),
                           HasSubstr("512 x 4 MiB overflows an int"), HasSubstr("-msglog 0:21")));
}

}  // namespace
}  // namespace collsim::test
