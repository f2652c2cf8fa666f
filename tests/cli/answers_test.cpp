#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <nlohmann/json.hpp>
#include <set>

#include "output/documents/phrases.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(Answers, AreASentenceOrTwoOneTableAndAFewLinesUntilNotesAreAskedFor) {
  for (const std::string command :
       {"run --collective allreduce,bcast --ranks 32,64 --sizes 8,1MiB --engine flow",
        "run solver-iteration --engine flow", "run llama3-8b", "sweep llama3-8b --training tensor=auto",
        "tune --collective bcast --ranks 32 --sizes 8,64KiB", "validate FORUM --hardware FDR --engine hockney",
        "fit FORUM --benchmark gatherv"}) {
    const std::string brief = collsim(command).output;
    const std::vector<std::string> parts = absl::StrSplit(brief, "\n\n");
    ASSERT_EQ(parts.size(), 3U) << brief;
    EXPECT_THAT(parts[0], Not(testing::StartsWith(" ")));
    EXPECT_THAT(parts[1], testing::StartsWith("  "));
    EXPECT_LE(std::ranges::count(parts[2], '\n'), 2) << brief;
    const std::string full = collsim(command + " --notes").output;
    EXPECT_THAT(full, AllOf(testing::StartsWith(parts[0]), HasSubstr(parts[1]), Not(HasSubstr("--notes"))));
    EXPECT_EQ(full.find(parts[1]), full.rfind(parts[1])) << full;
  }
}

TEST(Answers, ShowTheWeightiestCaveatAndCountTheOthers) {
  // Of these two, only a simulation finds the first: a dragonfly of just these nodes has cables to spare.
  const std::string job =
      "run --collective alltoall --ranks 128 --ppn 1 --sizes 1MiB --root 1 --engine flow --set "
      "fabric.topology=dragonfly";
  EXPECT_THAT(collsim(job).output,
              AllOf(testing::ContainsRegex("Caveat 1 of [23]: The simulated fabric is only as large as the job"),
                    Not(HasSubstr("has no root"))));
  EXPECT_THAT(collsim(job + " --notes").output, HasSubstr("Alltoall has no root"));
}

TEST(Answers, SayWhatASizeCounts) {
  const auto answer = [](const std::string& flags) {
    return collsim("run --engine hockney --ranks 8 --sizes 1KiB --collective " + flags).output;
  };
  EXPECT_THAT(answer("allgather"), testing::StartsWith("Allgather of 1 KiB per rank on 8 ranks"));
  EXPECT_THAT(answer("alltoall"), testing::StartsWith("Alltoall of 1 KiB per peer on 8 ranks"));
  EXPECT_THAT(answer("allgather --platform dgx-a100"), testing::StartsWith("Allgather of 1 KiB in all on 8 ranks"));
  EXPECT_THAT(answer("bcast"), testing::StartsWith("Bcast of 1 KiB on 8 ranks"));
}

TEST(Answers, GiveTheGapOfAHealthyLogOfNccl) {
  const std::string log = collsim(
                              "run --platform dgx-h100 --collective allgather --ranks 32 --sizes 1GiB:4GiB --format "
                              "nccl-tests --set node.adapter_efficiency=70%")
                              .output;
  EXPECT_THAT(collsim("validate - --format json", log).output,
              testing::ContainsRegex("fault: .*But Allgather at 32 ranks reaches a busbw of .* which is [78].% of"));
}

TEST(Answers, CiteTheLineOfARowAndNotOfItsTable) {
  const std::string file = file_text(forum_file());
  const std::string before = file.substr(0, file.find("int-overflow"));
  EXPECT_THAT(collsim("validate - --hardware FDR --engine hockney --notes", file).output,
              HasSubstr(fmt::format("Rows: 4 MiB (-:{})", std::ranges::count(before, '\n') + 1)));
}

TEST(Answers, TellOfOneStepOfACurveOnce) {
  // Gatherv takes 0.46, 3.68 and 3.28 ms at 4, 8 and 16 KiB: a jump, and 12% more than the next size.
  const std::string file = file_text(forum_file());
  const std::string gatherv = file.substr(file.find("# Benchmarking Gatherv"));
  const std::string command = "validate - --hardware FDR --library openmpi-1.6 --method imb3 --engine flow";
  const std::string notes = collsim(command + " --notes", gatherv).output;
  EXPECT_THAT(notes,
              AllOf(HasSubstr("NOTE jump, slower-than-larger, too-slow: Gatherv at 512 ranks, 8 KiB"), HasSubstr("12%"),
                    HasSubstr("--sizes 8192"), HasSubstr("NOTE slower-than-larger: Gatherv at 512 ranks, 4 B")));
  EXPECT_EQ(notes.find("Rows: 8 KiB"), notes.rfind("Rows: 8 KiB"));
}

TEST(Answers, StateASavingWithItsCurrency) {
  const Scratch scratch;
  const std::string study =
      scratch.write("study.yaml",
                    "{collective: barrier, ranks: 8, platform: ideal, set: {prices.currency: EUR}, "
                    "sweep: {prices.node: [150000, 100000]}}");
  EXPECT_THAT(collsim_json("sweep " + study)["recommendation"]["sentence"].get<std::string>(),
              HasSubstr("it saves 400,000 EUR (33%), and takes the same time"));
}

TEST(Answers, TakeWholeQuotesAndMarkTheChoice) {
  const Scratch scratch;
  const std::string study =
      scratch.write("study.yaml",
                    "{collective: barrier, ranks: 8, platform: ideal, sweep: {offer: "
                    "[{name: A, prices.fixed: 900000}, {name: B, prices.fixed: 700000, prices.node: 1000}]}}");
  EXPECT_THAT(collsim("sweep " + study).output,
              AllOf(HasSubstr("saves 192,000 (21%)"), testing::ContainsRegex("\n  B .* 708,000 +<-\n")));
}

TEST(Answers, WarnWhereASpreadDecidesAPurchase) {
  // The sender's megabyte takes 42 us on HDR and 336 us on DDR. That hides in the wait for the rank that computes
  // longest, unless that rank is the sender or the spread is not real.
  const Scratch scratch;
  const std::string study = scratch.write("study.yaml",
                                          "{platform: hdr-fat-tree, ranks: 64, ppn: 1, within: 20%, set: "
                                          "{prices.adapter: {HDR: 900, DDR: 100}}, sweep: {fabric.link: [HDR, DDR]}, "
                                          "workload: [{compute: 1ms, spread: 90%}, {send: 1MiB, ranks: 0, to: 1}, "
                                          "{receive: 1MiB, ranks: 1, from: 0}, {collective: barrier}]}");
  for (const char* draws : {"", " --draws 0"}) {
    EXPECT_THAT(collsim_json("sweep " + study + draws)["recommendation"]["sentence"].get<std::string>(),
                AllOf(HasSubstr("Choose 'DDR'"), HasSubstr("'spread'"), HasSubstr("Without it, choose 'HDR'")));
  }
}

TEST(Answers, NameTheCheapestOfEquallyFastRunnersUp) {
  // A megabyte between two nodes takes twice as long on EDR, and a nanosecond of latency changes nothing that counts.
  const Scratch scratch;
  const std::string study = scratch.write("study.yaml", R"(
{platform: hdr-fat-tree, collective: bcast, sizes: 1MiB, ranks: 2, ppn: 1, within: 5%, sweep: {offer: [
  {name: fast, prices.fixed: 300},
  {name: dear, fabric.link: EDR, fabric.cable_latency: 10ns, prices.fixed: 200},
  {name: cheap, fabric.link: EDR, fabric.cable_latency: 11ns, prices.fixed: 100}]}})");
  EXPECT_THAT(collsim_json("sweep " + study)["recommendation"]["sentence"].get<std::string>(),
              HasSubstr("The best of the cheaper ones, 'cheap', saves 200"));
}

TEST(Answers, SayHowTheWinnerOfARaceFaresElsewhere) {
  // On 16 ranks, recursive doubling has 4 rounds of the whole vector, and the ring 30 of a sixteenth. At 1 us and 1 ns
  // a byte, 64 B take 4 x 1.064 and 30 x 1.004 us. The library's choice is another algorithm at each size.
  const auto race = [](const std::string& algorithms) {
    return absl::StrReplaceAll(
        collsim("run --platform ideal --collective allreduce --ranks 16 --sizes 64,4MiB --algorithm " + algorithms)
            .output,
        {{"\n", " "}});
  };
  EXPECT_THAT(race("ring,recursive-doubling"),
              testing::ContainsRegex("ring is fastest.*; ring wins 1 of the 2 cases, and at worst takes 7\\.08"));
  EXPECT_THAT(race("recursive-doubling,auto"), testing::ContainsRegex("; the library wins 2 of the 2 cases\\."));
}

TEST(Answers, SayHowMuchOfTheCommunicationIsWaiting) {
  // A barrier of microseconds after computations that differ by milliseconds.
  const Scratch scratch;
  const auto answer = [&](const std::string& spread) {
    const std::string text = "workload: [{compute: 100ms" + spread + "}, {collective: barrier}]";
    return absl::StrReplaceAll(collsim("run --ranks 8 --explain " + scratch.write("uneven.yaml", text)).output,
                               {{"\n", " "}});
  };
  EXPECT_THAT(answer(", spread: 20%"), testing::ContainsRegex("\\((99|100)\\..% of it waiting for slower ranks"));
  EXPECT_THAT(answer(""), Not(HasSubstr("of it waiting")));
}

TEST(Answers, SayThatAWorkloadStaysInsideANode) {
  const Scratch scratch;
  const std::string run = "run --ranks 8 " + scratch.write("small.yaml", "workload: [{collective: barrier}]");
  EXPECT_THAT(collsim(run).output, HasSubstr("All ranks fit on one node"));
  EXPECT_THAT(collsim(run + " --ppn 4").output, Not(HasSubstr("one node")));
}

std::string headline_for(const std::string& run, const std::string& flags) {
  const std::string log = collsim("run --engine flow --format imb --method imb --ppn 1 " + run).output;
  return nlohmann::json::parse(
      collsim("validate - --engine flow --format json " + flags, log).output)["verdict"]["headline"];
}

TEST(Answers, CountAPairsFastRowsAsFaster) {
  // The five rows are all latency, of which the platform now has several times as much.
  EXPECT_THAT(
      headline_for("--collective pingpong --sizes 4:64", "--platform fdr-fat-tree --set fabric.switch_latency=2us"),
      HasSubstr("Nothing points to a fault: 5 of 5 times are faster than the range"));
}

TEST(Answers, SayThatACollectiveDoesNotClearTheLinks) {
  // FDR has 1.7 times the rate of QDR.
  const std::string run = "--collective alltoall --ranks 8 --sizes 64KiB:1MiB";
  EXPECT_THAT(headline_for(run + " --set fabric.link=QDR", "--platform fdr-fat-tree"), HasSubstr("only a PingPong"));
  EXPECT_THAT(headline_for(run, "--platform fdr-fat-tree"), HasSubstr("only a PingPong"));
  EXPECT_THAT(headline_for("--collective pingpong --sizes 4:4MiB", "--platform fdr-fat-tree"),
              AllOf(HasSubstr("Nothing points"), Not(HasSubstr("only a PingPong"))));
}

TEST(Answers, NameTheWorstTimeOfAHealthyLog) {
  // A slow switch adds the same time to each size, which weighs most on the smallest.
  EXPECT_THAT(headline_for("--collective allreduce --ranks 8 --sizes 4:4MiB --set fabric.switch_latency=2us",
                           "--platform fdr-fat-tree"),
              testing::ContainsRegex(R"(Nothing points to a fault: .* above it \(at worst .* slower, at 4 B\))"));
}

TEST(Answers, CountTheHostsThatPrintedAWarning) {
  std::string log;
  for (const std::string host : {"n2", "n1", "n2", "n3"})
    log += "[1622510437.752046] [" + host + ":110100:0] ucp_context.c:1437 UCX  WARN  UCP version is incompatible\n";
  log += collsim("run --collective allreduce --ranks 3 --ppn 1 --sizes 4:64 --engine flow --format imb").output;
  const nlohmann::json finding =
      nlohmann::json::parse(collsim("validate - --engine flow --format json", log).output)["findings"][0];
  EXPECT_EQ(finding["hosts"], nlohmann::json({"n2", "n1", "n3"}));
  EXPECT_THAT(finding["message"].get<std::string>(), HasSubstr("on 3 nodes"));
}

TEST(Answers, StateTheAdaptersOfAGpuNodeOnce) {
  const std::string log =
      collsim("run --platform dgx-v100 --collective allreduce --ranks 16 --sizes 1MiB --format nccl-tests").output;
  EXPECT_THAT(collsim("validate - --format json --hardware V100 --set fabric.adapters=2", log).output,
              AllOf(HasSubstr("2 EDR adapters for 8 GPUs"), Not(HasSubstr("taken to have"))));
}

TEST(Answers, BlameTheAdaptersAlsoWhereTheUplinksAreNearlyAsBusy) {
  // A node's halo fills its adapter, and between two leaves also the one uplink that it takes. Neither alone is a cure.
  const Scratch scratch;
  const std::string sweep = scratch.write("halo.yaml", R"(
    platform: hdr-fat-tree
    workload: [{repeat: 4, steps: [{collective: halo, size: 128KiB, grid: 2}, {collective: allreduce, size: 8B}]}]
    ranks: 2048
    ppn: 32
    set: {fabric.nodes: 64, fabric.link: 100GbE}
    sweep: {fabric.oversubscription: [1, 3]})");
  const nlohmann::json rows = collsim_json("sweep --draws 0 " + sweep)["rows"];
  ASSERT_EQ(rows.size(), 2U);
  for (const nlohmann::json& row : rows) EXPECT_EQ(row["bottleneck"], "adapters");
}

TEST(Answers, MarkALayoutThatIsShortOfMemory) {
  const std::string sweep = "sweep llama3-8b --draws 0 --training tensor=auto,zero=auto";
  // A tenth of 80 GiB is 8.
  const std::string table = collsim(sweep + " --notes").output;
  EXPECT_THAT(table, AllOf(testing::ContainsRegex("tight (7[2-9]|80) "), Not(testing::ContainsRegex("tight [1-6]"))));
}

TEST(Answers, LeadWithALayoutThatIsAsFast) {
  // With tensor and pipeline degrees of 1, all of ZeRO's traffic hides behind the computation.
  const nlohmann::json choice =
      collsim_json("sweep llama3-8b --draws 0 --training zero=auto,tensor=1")["recommendation"];
  EXPECT_THAT(choice["sentence"].get<std::string>(),
              AllOf(HasSubstr("cannot be told apart"), Not(HasSubstr("Against"))));
}

TEST(Answers, DoNotCallTheDearestOfferTheCheapest) {
  const Scratch scratch;
  const std::string sweep = scratch.write("offers.yaml", R"(
    {collective: alltoall, ranks: 4, ppn: 1, sizes: 1MiB, within: 5%, draws: 0, sweep: {offer: [
      {name: slow, fabric.link: SDR, prices.fixed: 100}, {name: fast, fabric.link: FDR, prices.fixed: 200}]}})");
  EXPECT_THAT(collsim_json("sweep " + sweep)["recommendation"]["sentence"].get<std::string>(),
              testing::StartsWith("Choose 'fast', the fastest, since nothing cheaper stays within 5% of it."));
}

TEST(Answers, PutNoMoreRanksOnANodeThanThereAre) {
  EXPECT_THAT(collsim("run --collective barrier --ranks 8 --notes").output,
              AllOf(HasSubstr("8 ranks, 8 per node"), testing::ContainsRegex("at 8[ \n]ranks")));
}

TEST(Answers, KeepADigitOfAWideRangesLowerEnd) {
  EXPECT_EQ(format_range(Seconds(0.042), Seconds(1.1)), "0.04-1.1 s");
  EXPECT_EQ(format_range(Seconds(0.4e-3), Seconds(12e-3)), "0.4-12 ms");
  EXPECT_EQ(format_range(Seconds(15e-6), Seconds(139e-6)), "15-139 us");
}

TEST(Answers, SayThatAWorkloadIsScaled) {
  const Scratch scratch;
  const std::string run =
      "run " + scratch.write("scaled.yaml",
                             "workload: [{measured_on: 4, scaling: weak, steps: [{collective: allreduce, size: 8}]}]");
  EXPECT_THAT(collsim(run + " --ranks 16").output, HasSubstr("measured on 4 ranks"));
  EXPECT_THAT(collsim(run + " --ranks 4").output, Not(HasSubstr("measured on")));
}

TEST(Answers, NameTheDefaultsThatFlatterOrSlowAJob) {
  const std::string roce =
      "run --collective barrier --ranks 2 --ppn 1 --platform hdr-fat-tree --set fabric.link=100GbE";
  EXPECT_THAT(collsim(roce).output, HasSubstr("Ethernet switches"));
  EXPECT_THAT(collsim(roce + " --set fabric.switch_latency=600ns").output, Not(HasSubstr("Ethernet switches")));
  const std::string step =
      "run --platform dgx-a100 --ranks 8 --training "
      "layers=2,hidden=512,heads=8,sequence=512,vocabulary=512,global_batch=8";
  EXPECT_THAT(collsim(step).output, HasSubstr("Flash attention is off"));
  EXPECT_THAT(collsim(step + ",flash_attention=no").output, Not(HasSubstr("Flash attention is off")));
}

TEST(Answers, InterleaveOnlyWhereTheLayersDivide) {
  // 32 layers on 4 stages are 8 on each, and with the embeddings as two more they do not divide.
  std::set<std::string> layouts;
  const nlohmann::json rows = collsim_json("sweep llama3-8b --training pipeline=4,interleave=auto")["rows"];
  for (const nlohmann::json& row : rows) layouts.insert(row["layout"].get<std::string>());
  EXPECT_THAT(layouts, testing::ElementsAre("VPP 1", "VPP 2", "VPP 4", "VPP 8"));
}

TEST(Answers, JudgeTheForumFileAsFdrWithoutBeingTold) {
  EXPECT_EQ(collsim_json("validate FORUM --engine flow")["verdict"]["judged_as"], "FDR");
}

TEST(Answers, RankTheStagesOfZeroToo) {
  const nlohmann::json rows = collsim_json("sweep llama3-8b --training tensor=4,zero=auto")["rows"];
  std::map<std::string, double> memory;
  for (const nlohmann::json& row : rows) memory[row["layout"]] = row["memory_bytes"];
  ASSERT_EQ(memory.size(), 4U);
  EXPECT_GT(memory["ZeRO 0"], memory["ZeRO 1"]);
  EXPECT_GT(memory["ZeRO 2"], memory["ZeRO 3"]);
}

TEST(Answers, HelpStartsWithWhatMostPeopleWant) {
  EXPECT_THAT(collsim("").output, HasSubstr("collsim validate imb.txt"));
  const std::string help = collsim("run --help").output;
  EXPECT_LT(help.find("--platform"), help.find("Rarer options"));
  EXPECT_LT(help.find("Rarer options"), help.find("--fanout"));
}

}  // namespace
}  // namespace collsim::test
