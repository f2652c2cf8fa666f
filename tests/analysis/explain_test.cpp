#include <nlohmann/json.hpp>
#include <random>

#include "analysis/explain/critical_path.hpp"
#include "engines/flow/flow_engine.hpp"
#include "prediction/job_factory.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

nlohmann::json explained(const std::string& arguments) {
  const ProcessResult result = collsim("run --engine flow --explain --format json " + arguments);
  EXPECT_EQ(result.status, 0) << result.errors;
  return nlohmann::json::parse(result.output)["explanations"][0];
}

double time_of_run(const std::string& arguments) {
  return nlohmann::json::parse(collsim("run --engine flow --format json " + arguments).output)["rows"][0]["t_max_us"];
}

/// The named bottleneck is the one whose raising helps, and the other change does not.
nlohmann::json expect_bottleneck(const std::string& flags, const std::string& name, const std::string& remedy,
                                 const std::string& useless) {
  const std::string run = flags + " --platform PLAIN_FDR";
  const nlohmann::json explanation = explained(run);
  EXPECT_EQ(explanation["bottleneck"], name);
  const double total = explanation["t_max_us"];
  EXPECT_LT(time_of_run(run + remedy), 0.8 * total);
  EXPECT_NEAR(time_of_run(run + useless) / total, 1, 0.02);
  return explanation;
}

double sensitivity_to(const nlohmann::json& explanation, const std::string& parameter) {
  for (const nlohmann::json& entry : explanation["sensitivities"]) {
    if (entry["parameter"] == parameter) return entry["change"];
  }
  ADD_FAILURE() << "no sensitivity to " << parameter;
  return 0;
}

TEST(Explain, TheForumsLargeAllgatherIsBoundByNodeMemory) {
  const nlohmann::json explanation =
      expect_bottleneck("--collective allgather --ranks 1024 --sizes 2MiB --library openmpi-1.6 --method imb3",
                        "node memory", " --set node.memory_bandwidth=50GB/s", " --set fabric.link=HDR");
  // Each rank gets 1023 blocks, and 15 of a node's 16 ranks' worth come through its memory, at 25,000 bytes per us.
  EXPECT_NEAR(explanation["lower_bound_us"].get<double>() / (15 * 1023 * (2 * MiB).real() / 25'000), 1, 1e-3);
  EXPECT_NEAR(sensitivity_to(explanation, "node memory bandwidth"), 1 / 1.1 - 1, 1e-3);
}

TEST(Explain, AnOversubscribedAlltoallIsBoundByTheUplinks) {
  const nlohmann::json explanation = expect_bottleneck(
      "--collective alltoall --algorithm pairwise --ranks 216 --ppn 2 --sizes 1MiB --set fabric.oversubscription=3",
      "uplinks", " --set fabric.oversubscription=1", " --set node.memory_bandwidth=50GB/s");
  // A leaf's 54 ranks send a block to each of the other 162, through 9 uplinks of 6818 bytes per us.
  EXPECT_NEAR(explanation["lower_bound_us"].get<double>() / (54 * 162 * MiB.real() / (9 * 6818)), 1, 1e-3);
}

TEST(Explain, ABarrierIsBoundByLatencyAndOverhead) {
  const nlohmann::json explanation = expect_bottleneck(
      "--collective barrier --algorithm recursive-doubling --ranks 256", "latency and overhead",
      " --set messages.inter_node.latency=100ns --set messages.inter_node.send_overhead=0", " --set fabric.link=HDR");
  // Four rounds inside a node, and four through one switch and two cables.
  const double overhead = 4 * (0.1 + 0.1) + 4 * (0.15 + 0.15);
  const double latency = 4 * 0.1 + 4 * (0.635 + 0.185 + 2 * 0.015);
  EXPECT_NEAR(explanation["critical_path"]["overhead_us"].get<double>(), overhead, 1e-6);
  EXPECT_NEAR(explanation["critical_path"]["latency_us"].get<double>(), latency, 1e-6);
  EXPECT_NEAR(explanation["lower_bound_us"].get<double>(), overhead + latency, 1e-6);
}

TEST(Explain, GivesHockneysTermsAndTheirDerivativesOnTheIdealMachine) {
  // Seven rounds of 1 us and 3000 bytes at 1 GB/s.
  const nlohmann::json explanation =
      explained("--platform ideal --collective allgather --algorithm ring --ranks 8 --sizes 3000");
  EXPECT_NEAR(explanation["critical_path"]["latency_us"].get<double>(), 7, 1e-6);
  EXPECT_NEAR(explanation["critical_path"]["transfer_us"].get<double>(), 21, 1e-6);
  EXPECT_NEAR(explanation["busiest"][0]["load"].get<double>(), 21.0 / 28, 0.01);
  EXPECT_NEAR(sensitivity_to(explanation, "latency"), 0.7 / 28, 1e-6);
  EXPECT_NEAR(sensitivity_to(explanation, "bandwidth of all links"), (21 / 1.1 - 21) / 28, 1e-6);
  EXPECT_NEAR(sensitivity_to(explanation, "node memory bandwidth"), 0, 1e-6);
  EXPECT_THAT(explanation["verdict"].get<std::string>(), HasSubstr("would save 7%"));
}

TEST(Explain, NamesTheRuleAndFillsInTheFormula) {
  const nlohmann::json explanation =
      explained("--platform ideal --collective allgather --ranks 9 --sizes 10000 --library openmpi-1.6");
  EXPECT_THAT(explanation["reason"].get<std::string>(), HasSubstr("rule 5 of 5 for allgather in openmpi-1.6"));
  EXPECT_THAT(explanation["hockney"].get<std::string>(),
              AllOf(HasSubstr("8 x 1.000 us"), HasSubstr("x 1 ns/B = 88.00 us")));
  EXPECT_EQ(collsim("run --collective barrier --explain --engine hockney").status, 2);
}

TEST(CriticalPath, OfHandWorkedCases) {
  using enum PathPart;
  // Three rounds of 1 us, 1000 bytes at 1 GB/s, and 1000 bytes reduced at 0.5 GB/s.
  const PathParts doubling = dissect(make_job({.collective = "allreduce",
                                               .algorithm = "recursive-doubling",
                                               .ranks = 8,
                                               .bytes = Bytes(1000),
                                               .set = {"node.reduce_bandwidth=0.5GB/s"}}))
                                 .parts;
  EXPECT_NEAR(in_us(doubling[Latency]), 3, 1e-6);
  EXPECT_NEAR(in_us(doubling[Transfer]), 3, 1e-6);
  EXPECT_NEAR(in_us(doubling[Reduction]), 6, 1e-6);
  EXPECT_NEAR(in_us(doubling.total()), 12, 1e-6);
  // Four messages of 1 MB leave one cable at once: each needs 1 ms, and loses 3 ms to the others.
  const Dissection fan = dissect(make_job({.collective = "bcast",
                                           .algorithm = "linear",
                                           .ranks = 5,
                                           .bytes = Bytes(1'000'000),
                                           .set = {"messages.one_at_a_time=no"}}));
  EXPECT_NEAR(in_us(fan.parts[Transfer]), 1000, 0.1);
  EXPECT_NEAR(in_us(fan.parts[Contention]), 3000, 0.1);
  EXPECT_NEAR(in_us(fan.uncontended), 1001, 0.1);
  EXPECT_NEAR(in_us(std::ranges::max(fan.busy)), 4000, 0.1);
  // One send, so all of the noise is before it.
  const Job noisy = make_job(
      {.collective = "bcast", .algorithm = "linear", .ranks = 2, .bytes = Bytes(1000), .set = {"node.noise=5us"}});
  EXPECT_NEAR(in_us(dissect(noisy).parts[Waiting]), in_us(run_on_flow(noisy).max) - 2, 1e-6);
}

TEST(CriticalPath, HasTheTextbooksRoundsAndBytes) {
  struct Case {
    std::string collective;
    std::string algorithm;
    int rounds;
    int blocks;
  };
  // On 16 ranks. Doubling sends 1 + 2 + 4 + 8 blocks, and Bruck's alltoall half of all blocks in each round.
  const std::vector<Case> cases{
      {.collective = "bcast", .algorithm = "binomial-mpich", .rounds = 4, .blocks = 4},
      {.collective = "allgather", .algorithm = "recursive-doubling", .rounds = 4, .blocks = 15},
      {.collective = "alltoall", .algorithm = "pairwise", .rounds = 15, .blocks = 15},
      {.collective = "alltoall", .algorithm = "bruck", .rounds = 4, .blocks = 4 * 8}};
  for (const auto& [collective, algorithm, rounds, blocks] : cases) {
    const Dissection dissection =
        dissect(make_job({.collective = collective, .algorithm = algorithm, .ranks = 16, .bytes = Bytes(2000)}));
    EXPECT_NEAR(in_us(dissection.parts[PathPart::Latency]), rounds, 1e-6) << algorithm;
    EXPECT_NEAR(in_us(dissection.parts[PathPart::Transfer]), 2 * blocks, 1e-6) << algorithm;
    EXPECT_NEAR(in_us(dissection.uncontended), rounds + 2 * blocks, 1e-6) << algorithm;
  }
}

TEST(CriticalPath, HasOnlyThePartsThatTheCallCanHave) {
  std::mt19937 random(11);
  for (int sample = 0; sample < 150; ++sample) {
    const CollectiveTraits& kind = all_collectives()[random() % all_collectives().size()];
    JobSpec spec{.collective = std::string(kind.name),
                 .ranks = kind.two_ranks ? 2 : 2 + static_cast<int>(random() % 40),
                 .ppn = 1 + static_cast<int>(random() % 6),
                 .bytes = Bytes(kind.id == Collective::Barrier ? 0 : 4 << random() % 16),
                 .platform = "fdr-fat-tree",
                 .set = {"fabric.radix=8"}};
    spec.method = static_cast<Method>(random() % 4);
    spec.calls = spec.method == Method::Single ? 1 : 20;
    Job job = make_job(spec);
    const std::vector<Choice> choices = fitting_choices(job.loop().shape());
    job.loop().choice = choices[random() % choices.size()];
    const Dissection dissection = dissect(job);
    const Seconds time = run_on_flow(job).max;
    if (!kind.reduces) {
      EXPECT_EQ(dissection.parts[PathPart::Reduction], Seconds(0)) << kind.name;
    }
    EXPECT_GE(std::ranges::min(dissection.parts.times), Seconds(0));
    if (spec.calls == 1) {
      // Without noise, and with all ranks starting together.
      EXPECT_NEAR(in_us(dissection.parts[PathPart::Waiting]), 0, 1e-6) << kind.name;
      EXPECT_LE(dissection.uncontended / time, 1 + 1e-5) << kind.name << ' ' << to_string(job.loop().choice);
    }
  }
}

TEST(Trace, HasTheChosenRanksTheirMessagesAndProperlyNestedSlices) {
  const ProcessResult result = collsim(
      "run --platform ideal --collective allgather --algorithm ring --ranks 8 --sizes 1000 --trace - --trace-ranks "
      "2-3");
  std::map<std::string, int> phases;
  std::map<int, std::vector<double>> open_until;
  const nlohmann::json trace = nlohmann::json::parse(result.output);
  for (const nlohmann::json& event : trace["traceEvents"]) {
    ++phases[event["ph"]];
    EXPECT_THAT(event["tid"].get<int>(), testing::AnyOf(3, 4));
    if (event["ph"] != "X") continue;
    const double start = event["ts"];
    const double end = start + event["dur"].get<double>();
    // Seven rounds of 1 us and 1000 bytes.
    if (event["name"] == "Allgather") {
      EXPECT_NEAR(end, 14, 1e-9);
    }
    std::vector<double>& enclosing = open_until[event["tid"]];
    std::erase_if(enclosing, [&](double until) { return until < start + 1e-6; });
    EXPECT_TRUE(enclosing.empty() || end < enclosing.back() + 1e-6);
    enclosing.push_back(end);
  }
  // 1 to 2, 2 to 3 and 3 to 4; an arrow only where both ends are shown.
  EXPECT_EQ(phases["b"], 3 * 7);
  EXPECT_EQ(phases["e"], 3 * 7);
  EXPECT_EQ(phases["s"], 7);
  EXPECT_EQ(phases["f"], 7);
}

TEST(Trace, IsBoundedAndRefusesBadRanks) {
  const Scratch scratch;
  const std::string run =
      "run --collective allgather --algorithm ring --sizes 8 --engine flow --trace " + scratch.path("t.json");
  EXPECT_THAT(collsim(run + " --trace-ranks 0-1023").errors, HasSubstr("limit of 100000 entries"));
  EXPECT_LT(std::filesystem::file_size(scratch.path("t.json")), 30'000'000);
  EXPECT_THAT(collsim(run + " --trace-ranks 5-1024").errors, HasSubstr("--trace-ranks"));
  EXPECT_THAT(collsim(run + " --ranks 4,8").errors, HasSubstr("one call"));
  EXPECT_THAT(collsim(run + " --report " + scratch.path("t.json")).errors, HasSubstr("both name"));
}

}  // namespace
}  // namespace collsim::test
