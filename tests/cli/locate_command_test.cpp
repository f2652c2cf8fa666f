#include <functional>
#include <nlohmann/json.hpp>

#include "support/support.hpp"

namespace collsim::test {
namespace {

class LocateCommand : public testing::Test {
 protected:
  /// Each pair of n0, n1, ... once, at 1 us and 6000 MB/s times its speed.
  static std::string all_pairs(int hosts, const std::function<double(int, int)>& speed) {
    std::string text;
    for (int source = 0; source < hosts; ++source) {
      for (int target = source + 1; target < hosts; ++target)
        text += fmt::format("n{},n{},1.00,{:.1f}\n", source, target, 6000 * speed(source, target));
    }
    return text;
  }
  static double with_n2_at_half(int source, int target) { return source == 2 || target == 2 ? 0.5 : 1; }

  nlohmann::json locate(const std::string& text, const std::string& flags = "") {
    return collsim_json("locate " + scratch.write("pairs.csv", text) + flags);
  }
  static void expect_only(const nlohmann::json& result, const std::string& kind, const std::string& name,
                          double speed) {
    ASSERT_EQ(result["suspects"].size(), 1) << result;
    EXPECT_EQ(result["suspects"][0]["kind"], kind);
    EXPECT_EQ(result["suspects"][0]["name"], name);
    EXPECT_NEAR(result["suspects"][0]["speed"].get<double>(), speed, 0.01);
  }

  Scratch scratch;
  /// Leaves of 4 nodes under 4 spines. Node d is reached through spine d mod 4.
  std::string tree = " --set fabric.radix=8 --set fabric.nodes=32 --set node.adapter_efficiency=100%";
};

TEST_F(LocateCommand, WhatWasNotTestedIsNotHealthy) {
  const auto is_sound = [](int /*source*/, int /*target*/) { return 1.0; };
  const std::string whole = all_pairs(6, is_sound);
  const auto expect = [&](const std::string& text, const std::string& flags, const std::string& status,
                          const std::string& words) {
    const nlohmann::json verdict = locate(text, flags)["verdict"];
    EXPECT_EQ(verdict["status"], status) << words;
    EXPECT_THAT(verdict["headline"].get<std::string>(), HasSubstr(words));
  };
  expect(whole, "", "healthy", "15 tests");
  expect(whole, " --hosts n[0-6]", "unknown", "no result for n6");
  expect(replaced(whole, "n1,n4,1.00,6000.0\n", ""), "", "unknown", "no result for n1 with n4");
  expect(replaced(whole, "n1,n4,1.00,6000.0", "n1,n4,,"), "", "suspect", "n1 with n4");
  expect(all_pairs(3, is_sound) + replaced(all_pairs(3, is_sound), "n", "m"), "", "unknown", "No test joins");
  expect(all_pairs(6, [](int source, int target) { return source / 3 == target / 3 ? 1 : 0; }), "", "faulty",
         "cannot reach each other");
  expect(all_pairs(6, [](int source, int target) { return source == 4 || target == 4 ? 0 : 1; }), "", "faulty",
         "n4 fails");
}

TEST_F(LocateCommand, ReadsACsvHoweverItWasSaved) {
  const std::string clean = all_pairs(6, with_n2_at_half);
  std::string european = clean;
  std::ranges::replace(european, ',', ';');
  std::ranges::replace(european, '.', ',');
  std::string tabs = clean;
  std::ranges::replace(tabs, ',', '\t');
  for (const std::string& text : {clean, "\xef\xbb\xbfsrc,dst,latency_us,bandwidth_mbs\r\n" + clean, european, tabs,
                                  clean + "\"\",\"\",\"\",\"\"\n",
                                  fmt::format("Our results:\n{0}src,dst,lat(us),bandwidth (Mbytes/sec)\n{0}", clean)})
    expect_only(locate(text), "node", "n2", 0.5);
}

TEST_F(LocateCommand, SoundPairsAreHealthyAndOneOddPairNamesNoPart) {
  EXPECT_EQ(locate(all_pairs(
                8, [](int source, int target) { return 1 - 0.004 * ((source + target) % 5); }))["verdict"]["status"],
            "healthy");
  const nlohmann::json odd =
      locate(all_pairs(8, [](int source, int target) { return source == 1 && target == 5 ? 0.3 : 1; }));
  EXPECT_EQ(odd["suspects"].size(), 0);
  EXPECT_EQ(odd["unexplained"].size(), 1);
  EXPECT_EQ(odd["verdict"]["status"], "suspect");
}

TEST_F(LocateCommand, APingPongCrossesTheRoutesOfBothDirections) {
  // The cable between leaf 1 and spine 2 is at a quarter. A ping-pong takes the mean of its two ways' times.
  const auto time = [](int from, int to) {
    return from / 4 != to / 4 && to % 4 == 2 && (from / 4 == 1 || to / 4 == 1) ? 4.0 : 1.0;
  };
  const nlohmann::json result =
      locate(all_pairs(32, [&](int a, int b) { return 2 / (time(a, b) + time(b, a)); }), tree);
  expect_only(result, "cable", "leaf1~spine2", 0.25);
  // A leaf's nodes have its first four ports.
  EXPECT_EQ(result["suspects"][0]["place"], "port 7 of leaf1 to port 2 of spine2");
  expect_only(locate(all_pairs(32, [&](int a, int b) { return 1 / std::max(time(a, b), time(b, a)); }), tree), "cable",
              "leaf1~spine2", 0.25);
}

TEST_F(LocateCommand, ASlowLeafIsOneSuspectAndNotItsNodes) {
  expect_only(locate(all_pairs(32, [](int a, int b) { return a / 4 == 3 || b / 4 == 3 ? 0.6 : 1; }), tree), "switch",
              "leaf3", 0.6);
}

TEST_F(LocateCommand, ALatencyAloneCanShowANode) {
  std::string text = "src,dst,latency_us\n";
  for (int source = 0; source < 6; ++source) {
    for (int target = 0; target < source; ++target)
      text += fmt::format("n{},n{},{}\n", source, target, source == 4 || target == 4 ? 4 : 1);
  }
  expect_only(locate(text), "node", "n4", 0.25);
}

TEST_F(LocateCommand, NamesThePortsOfAnImportedFabric) {
  ASSERT_EQ(collsim("topology --import " + case_file("ib-degraded.txt") + " -o " + scratch.path("site.yaml")).status,
            0);
  const std::string site = " --platform " + scratch.path("site.yaml");
  const nlohmann::json planned = collsim_json("locate --plan" + site)["rows"];
  std::string text;
  for (const nlohmann::json& row : planned) {
    const std::string source = row["src"];
    const std::string target = row["dst"];
    text += fmt::format("{},{},1,{}\n", source, target, source == "wren01" || target == "wren01" ? 100 : 6000);
  }
  const nlohmann::json suspect = locate(text, site)["suspects"][0];
  EXPECT_EQ(suspect["name"], "wren01");
  EXPECT_THAT(suspect["evidence"].get<std::string>(), HasSubstr("port 1 of "));
}

TEST_F(LocateCommand, ReadsOneFileForEachPair) {
  std::string files;
  for (int source = 0; source < 5; ++source) {
    for (int target = 0; target < source; ++target) {
      files +=
          " " + scratch.write(fmt::format("bw_n{}_n{}.txt", source, target),
                              fmt::format("# OSU MPI Bandwidth Test v5.9\n# Size Bandwidth (MB/s)\n1048576 {:.2f}\n",
                                          6000 * with_n2_at_half(source, target)));
    }
  }
  expect_only(collsim_json("locate" + files), "node", "n2", 0.5);
  const std::string nameless = scratch.write("run.txt", file_text(scratch.path("bw_n1_n0.txt")));
  EXPECT_THAT(collsim("locate " + nameless + files).errors, HasSubstr("--hosts-of"));
  expect_only(collsim_json("locate --hosts-of run.txt=n0,n1 " + nameless + files), "node", "n2", 0.5);
}

TEST_F(LocateCommand, ReadsWhatItsOwnScriptPrints) {
  ASSERT_EQ(collsim("locate --plan -o " + scratch.path("plan.sh") + tree).status, 0);
  // This srun prints IMB's table of groups, in which the pairs of wren9 take twice as long.
  const std::string srun = scratch.write("srun", R"sh(#!/bin/bash
echo "# Benchmarking Multi-PingPong"
echo "# ( $(($(wc -l <"$SLURM_HOSTFILE") / 2)) groups of 2 processes each running simultaneous )"
echo "Group #bytes #repetitions t[usec] Mbytes/sec"
paste - - <"$SLURM_HOSTFILE" | awk '{ t = $1 == "wren9" || $2 == "wren9" ? 1400 : 700
  printf "%d 4194304 100 %.2f %.2f\n", NR - 1, t, 4194304 / t }'
)sh");
  std::filesystem::permissions(srun, std::filesystem::perms::owner_all);
  const std::string slurm = R"(scontrol() { seq -f 'wren%g' 32; }; PATH=$(dirname "$0"):$PATH; . "$0")";
  const nlohmann::json result =
      locate(run_process({"/bin/bash", "-c", slurm, scratch.path("plan.sh")}, "").output, tree);
  expect_only(result, "node", "wren9", 0.5);
  EXPECT_EQ(result["suspects"][0]["place"], "port 1 of leaf2");
  EXPECT_EQ(result["not_covered"].size(), 0);
}

TEST_F(LocateCommand, FailsOnlyWhenAskedAndRefusesBadInput) {
  const std::string file = scratch.write("slow.csv", all_pairs(6, with_n2_at_half));
  EXPECT_EQ(collsim("locate " + file).status, 0);
  EXPECT_EQ(collsim("locate --fail-on fault " + file).status, 1);
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {scratch.write("a.csv", "a,b,1,6000\na,c,1,fast\n"), "a.csv:2: 'fast' is not a number"},
           {scratch.write("b.csv", "src,dst,bandwidth_gbs\na,b,6\n"), "b.csv:1: the unit of 'bandwidth_gbs'"},
           {scratch.write("c.csv", "a,b,1,6000\n"), "At least 3"},
           {file + " --hosts n0,n1,n2", "'n3' has results"},
           {fmt::format("{0} -o {0}", file), "would be lost"},
           {"--plan", "--nodes"},
           {"--plan --hosts a,b,$(c)", "neither a host"}}) {
    const ProcessResult result = collsim("locate " + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace collsim::test
