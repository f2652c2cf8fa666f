#include <nlohmann/json.hpp>
#include <random>

#include "analysis/explain/critical_path.hpp"
#include "engines/flow/flow_engine.hpp"
#include "prediction/workbench.hpp"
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
void expect_bottleneck(const std::string& run, const std::string& name, const std::string& remedy,
                       const std::string& useless) {
  const nlohmann::json explanation = explained(run);
  EXPECT_EQ(explanation["bottleneck"], name);
  EXPECT_THAT(explanation["verdict"].get<std::string>(), HasSubstr(name));
  const double total = explanation["t_max_us"];
  double sum = 0;
  for (const double part : explanation["critical_path"]) sum += part;
  EXPECT_NEAR(sum / total, 1, 1e-9);
  EXPECT_LE(explanation["lower_bound_us"].get<double>(), total);
  EXPECT_LT(time_of_run(run + remedy), 0.8 * total);
  EXPECT_NEAR(time_of_run(run + useless) / total, 1, 0.02);
}

TEST(Explain, TheForumsLargeAllgatherIsBoundByNodeMemory) {
  expect_bottleneck("--collective allgather --ranks 1024 --sizes 2MiB --library openmpi-1.6 --method imb3",
                    "node memory", " --set node.memory_bandwidth=50GB/s", " --set fabric.link=HDR");
}

TEST(Explain, AnOversubscribedAlltoallIsBoundByTheUplinks) {
  expect_bottleneck(
      "--collective alltoall --algorithm pairwise --ranks 216 --ppn 2 --sizes 1MiB --set fabric.oversubscription=3",
      "uplinks", " --set fabric.oversubscription=1", " --set node.memory_bandwidth=50GB/s");
}

TEST(Explain, ABarrierIsBoundByLatencyAndOverhead) {
  expect_bottleneck("--collective barrier --ranks 1024", "latency and overhead",
                    " --set messages.inter_node.latency=100ns --set messages.inter_node.send_overhead=0",
                    " --set fabric.link=HDR");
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
  const PathParts doubling =
      dissect(
          make_job({"allreduce", "recursive-doubling", 8, 1, Bytes(1000), "ideal", {"node.reduce_bandwidth=0.5GB/s"}}))
          .parts;
  EXPECT_NEAR(in_us(doubling[Latency]), 3, 1e-6);
  EXPECT_NEAR(in_us(doubling[Transfer]), 3, 1e-6);
  EXPECT_NEAR(in_us(doubling[Reduction]), 6, 1e-6);
  EXPECT_NEAR(in_us(doubling.total()), 12, 1e-6);
  // Four messages of 1 MB leave one cable at once: each needs 1 ms, and loses 3 ms to the others.
  const Dissection fan =
      dissect(make_job({"bcast", "linear", 5, 1, Bytes(1'000'000), "ideal", {"messages.one_at_a_time=no"}}));
  EXPECT_NEAR(in_us(fan.parts[Transfer]), 1000, 0.1);
  EXPECT_NEAR(in_us(fan.parts[Contention]), 3000, 0.1);
  EXPECT_NEAR(in_us(fan.uncontended), 1001, 0.1);
  EXPECT_NEAR(in_us(std::ranges::max(fan.busy)), 4000, 0.1);
  // One send, so all of the noise is before it.
  const CollectiveJob noisy = make_job({"bcast", "linear", 2, 1, Bytes(1000), "ideal", {"node.noise=5us"}});
  EXPECT_NEAR(in_us(dissect(noisy).parts[Waiting]), in_us(run_on_flow(noisy).max) - 2, 1e-6);
}

TEST(CriticalPath, PartsAreNotNegativeAndSumToTheSimulatedTime) {
  std::mt19937 random(11);
  for (int sample = 0; sample < 150; ++sample) {
    const CollectiveTraits& kind = all_collectives()[random() % all_collectives().size()];
    JobSpec spec{std::string(kind.name),
                 "auto",
                 kind.two_ranks ? 2 : 2 + static_cast<int>(random() % 40),
                 1 + static_cast<int>(random() % 6),
                 Bytes(kind.id == Collective::Barrier ? 0 : 4 << random() % 16),
                 "fdr-fat-tree",
                 {"fabric.radix=8"}};
    spec.method = static_cast<Method>(random() % 4);
    spec.calls = spec.method == Method::Single ? 1 : 20;
    CollectiveJob job = make_job(spec);
    const std::vector<Choice> choices = fitting_choices(job.program.shape());
    job.program.choice = choices[random() % choices.size()];
    const Dissection dissection = dissect(job);
    const Seconds time = run_on_flow(job).max;
    EXPECT_NEAR(dissection.parts.total() / time, 1, 1e-9) << kind.name << ' ' << to_string(job.program.choice);
    EXPECT_GE(std::ranges::min(dissection.parts.times), Seconds(0));
    if (spec.calls == 1) {
      EXPECT_LE(dissection.uncontended / time, 1 + 1e-5) << kind.name << ' ' << to_string(job.program.choice);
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
