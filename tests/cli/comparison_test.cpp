#include <nlohmann/json.hpp>

#include "support/support.hpp"

namespace collsim::test {
namespace {

class Comparison : public testing::Test {
 protected:
  nlohmann::json compare(const std::string& scenario, const std::string& flags = "") {
    return collsim_json("sweep " + scratch.write("s.yaml", scenario) + " -o " + scratch.path("out") + flags);
  }
  static std::string sentence_of(const nlohmann::json& result) { return result["recommendation"]["sentence"]; }

  Scratch scratch;
  std::string large_messages = "collective: sendrecv\nranks: 8\nppn: 1\nsizes: 64MiB\nplatform: hdr-fat-tree\n";
  std::string three_links =
      large_messages + "set: {prices.adapter: {EDR: 100, HDR: 150, NDR: 400}}\nsweep: {fabric.link: [NDR, HDR, EDR]}\n";
};

// 80 nodes fill two leaves, whose 20 ports down are split in two; 20 ports each go up to one spine.
TEST_F(Comparison, PricesFollowTheLinkAndCountSplitPorts) {
  const std::string flags =
      "topology --platform hdr-fat-tree --set fabric.nodes=80 --set fabric.link=HDR100 --set prices.switch.HDR=10000 "
      "--set prices.adapter.HDR100=100 --set prices.adapter.HDR=999 --set prices.cable.HDR=1";
  const nlohmann::json figures = collsim_json(flags + " --set prices.cable.HDR100=3");
  EXPECT_EQ(figures["cables"], 40 + 40);
  EXPECT_EQ(figures["cost"], 3 * 10000 + 80 * 100 + 40 * 3 + 40 * 1);
  const ProcessResult unpriced = collsim(flags + " --set fabric.link=NDR");
  EXPECT_EQ(unpriced.status, 2);
  EXPECT_THAT(unpriced.errors, AllOf(HasSubstr("prices.switch"), HasSubstr("no price for NDR")));
}

// Each link is half as fast as the one before, whatever else is uncertain.
TEST_F(Comparison, ErrorsThatTheVariantsShareCancel) {
  const nlohmann::json hdr = compare(three_links)["rows"][1];
  EXPECT_NEAR(hdr["time_ratio_low"].get<double>(), 2, 0.03);
  EXPECT_NEAR(hdr["time_ratio_high"].get<double>(), 2, 0.03);
  EXPECT_LT(hdr["time_ratio_low"], hdr["time_ratio_high"]);
  EXPECT_GT(hdr["t_high_us"].get<double>() / hdr["t_low_us"].get<double>(), 2);
}

// Neighbours on a ring mostly share a leaf, unless the job is scattered.
TEST_F(Comparison, TheRangeCoversPlacementsUnlessOneIsGiven) {
  const std::string taper =
      "collective: sendrecv\nranks: 108\nppn: 1\nsizes: 4MiB\nset: {fabric.routing: adaptive}\nsweep: "
      "{fabric.oversubscription: [1, 5]}\n";
  const nlohmann::json open = compare(taper);
  EXPECT_NEAR(open["rows"][1]["time_ratio_low"].get<double>(), 1, 0.02);
  EXPECT_GT(open["rows"][1]["time_ratio_high"].get<double>(), 2);
  EXPECT_THAT(sentence_of(open), HasSubstr("cannot be told apart"));
  EXPECT_NEAR(compare(taper, " --placement block")["rows"][1]["time_ratio_high"].get<double>(), 1, 0.02);
}

TEST_F(Comparison, ATieNamesTwoDifferentVariants) {
  const nlohmann::json result = compare(
      "collective: pingpong\nppn: 1\nsizes: 8\nsweep: {fabric.oversubscription: [1, 2]}\n", " --placement block");
  EXPECT_THAT(sentence_of(result), AllOf(HasSubstr("cannot be told apart"), HasSubstr("'oversubscription 1'"),
                                         HasSubstr("'oversubscription 2'")));
}

// On 8 nodes, static routes collide on the plain tree under some placements only.
TEST_F(Comparison, ALargeButUncertainLeadIsNotCalledATie) {
  const nlohmann::json result = compare(
      "platform: dgx-a100\ncollective: allreduce\nranks: 64\nsizes: 1GiB\nsweep: {fabric.topology: [fat-tree, "
      "rail-optimized], fabric.oversubscription: [1, 3]}\n");
  EXPECT_GT(result["rows"][0]["t_max_us"].get<double>(), 1.2 * result["rows"][2]["t_max_us"].get<double>());
  EXPECT_THAT(sentence_of(result), HasSubstr("Its lead over 'fat-tree, oversubscription 1' is uncertain"));
}

TEST_F(Comparison, EndsInAChoiceWithItsGainAndCost) {
  const nlohmann::json result = compare(three_links);
  EXPECT_EQ(result["recommendation"]["variant"], "NDR");
  EXPECT_THAT(sentence_of(result),
              AllOf(HasSubstr("Against 'HDR', it costs 2,000 (167%) more"), HasSubstr("takes 50% less time")));
}

TEST_F(Comparison, FindsTheCheapestWithinASlowdown) {
  EXPECT_EQ(compare(three_links, " --within 150%")["recommendation"]["variant"], "HDR");
  EXPECT_EQ(compare(three_links + "within: 10%\n")["recommendation"]["variant"], "NDR");
  EXPECT_EQ(compare(three_links + "within: 110%\nbaseline: {fabric.link: HDR}\n")["recommendation"]["variant"], "EDR");
  EXPECT_THAT(collsim("sweep fdr-or-edr --within 5% --dry-run -o " + scratch.path("out")).errors,
              HasSubstr("only be found with prices"));
}

TEST_F(Comparison, AnAxisOfMapsSetsSeveralKeysTogether) {
  const nlohmann::json rows =
      compare(large_messages +
              "draws: 0\nbaseline: {net: new}\nsweep:\n  net:\n  - {name: old, fabric.link: EDR, fabric.radix: 4}\n"
              "  - {name: new, fabric: {link: HDR}}\n")["rows"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["net"], "old");
  EXPECT_GT(rows[0]["switches"], 1);
  EXPECT_EQ(rows[1]["switches"], 1);
  EXPECT_EQ(rows[1]["baseline"], true);
}

TEST_F(Comparison, AWorkloadHasABoundAndAResourceAsItsBottleneck) {
  // The first leaf's 30 nodes each send 1 MiB to each of the other 18, over 6 FDR uplinks.
  const nlohmann::json row = compare(
      "ranks: 48\nppn: 1\ndraws: 0\nset: {fabric.nodes: 48}\nworkload: [{compute: 1ms}, {name: turn, collective: "
      "alltoall, size: 1MiB, "
      "algorithm: linear}]\n"
      "sweep: {fabric.oversubscription: [5]}\n")["rows"][0];
  EXPECT_EQ(row["bottleneck"], "uplinks");
  EXPECT_EQ(row["longest_step"], "turn");
  EXPECT_NEAR(row["bound_us"].get<double>(), 30 * 18 * 1048576.0 / (6 * 6818.18), 1);
}

TEST_F(Comparison, ItsSettingsRepeatItWithoutItsFiles) {
  const nlohmann::json first =
      compare("platform: edr-fat-tree\nranks: 16\nppn: 2\nset: {prices.switch: 7}\nsweep: {fabric.link: [EDR, HDR]}\n",
              " --workload fft-transpose --ranks 64 --set node.sockets=1 --draws 2");
  const nlohmann::json& settings = first["settings"];
  EXPECT_EQ(settings["calibrated"], false);
  EXPECT_EQ(settings["prices"]["switch"], 7);
  EXPECT_EQ(settings["overrides"]["node.sockets"], 1);
  EXPECT_TRUE(settings["workload"].is_array());
  const nlohmann::json again =
      collsim_json("sweep " + scratch.write("again.yaml", settings["scenario_file"].dump()) + " --platform " +
                   scratch.write("p.yaml", settings["platform_files"][0].dump()) + " -o " + scratch.path("again"));
  EXPECT_EQ(again["rows"], first["rows"]);
}

TEST_F(Comparison, EveryJsonResultHasItsSettings) {
  for (const std::string command :
       {"run --collective bcast --ranks 4 --sizes 8", "read FORUM", "list scenarios", "topology --ranks 32",
        "tune --collective bcast --ranks 4 --sizes 8", "calibrate --plan"})
    EXPECT_THAT(collsim_json(command)["settings"]["command"].get<std::string>(),
                testing::StartsWith("collsim " + command.substr(0, 4)));
  EXPECT_EQ(
      collsim_json("run --collective bcast --ranks 4 --sizes 8 --platform fdr-forum-fitted")["settings"]["calibrated"],
      true);
}

}  // namespace
}  // namespace collsim::test
