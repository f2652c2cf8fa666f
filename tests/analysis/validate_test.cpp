#include <sstream>

#include "analysis/validate/validate.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

Validation validated(const std::string& text, const std::function<void(ValidateOptions&)>& change = {}) {
  ValidateOptions options{.platform = make_platform("fdr-fat-tree"),
                          .simulation = {.engine = Engine::Flow, .workers = {2}}};
  if (change) change(options);
  return validate(read_text(text).tables, options);
}

/// "kind benchmark bytes" of each finding.
std::vector<std::string> findings_of(const Validation& validation) {
  std::vector<std::string> found;
  found.reserve(validation.findings.size());
  for (const Finding& finding : validation.findings)
    found.push_back(fmt::format("{} {} {}", finding.kind, finding.benchmark, finding.bytes.value()));
  return found;
}

std::string message_of(const Validation& validation, std::string_view kind) {
  const auto found = std::ranges::find(validation.findings, kind, &Finding::kind);
  return found != validation.findings.end() ? found->message : "(no such finding)";
}

TEST(Forum, IsExplained) {
  const Validation validation = validated(file_text(forum_file()), [](ValidateOptions& options) {
    options.ranks_per_node = 16;
    options.library = "openmpi-1.6";
    options.method = Method::Imb3;
  });
  EXPECT_THAT(validation.assumptions, IsEmpty());
  EXPECT_THAT(findings_of(validation),
              testing::IsSupersetOf({"table-stops Allgather 4194304", "int-overflow Gatherv 4194304"}));
  EXPECT_THAT(message_of(validation, "int-overflow"),
              AllOf(HasSubstr("2147483648 bytes = 2^31"), HasSubstr("4194303"), HasSubstr("-msglog 0:21")));
  EXPECT_THAT(message_of(validation, "table-stops"), AllOf(HasSubstr("4 GiB per rank"), HasSubstr("64 GiB per node"),
                                                           HasSubstr("2^31"), HasSubstr("cannot tell which")));
  for (const ComparedTable& table : validation.tables) {
    EXPECT_EQ(table.rows.back().bytes(), 4 * MiB);
    // Both are bound by bandwidth there, so twice the size takes twice the time.
    EXPECT_NEAR(table.rows.back().simulated_time() / table.rows[table.rows.size() - 2].simulated_time(), 2, 0.05);
  }
  EXPECT_LT(summarise_errors({validation.tables.data(), 1}).value_or(ErrorSummary{.median = 1}).median, 0.5);
}

TEST(Forum, IsDiagnosedFromAPasteWithNoFlags) {
  const Validation validation = validated(
      "Hello,\nour run dies at 4 MB, see below.\n\n" +
      replaced(file_text(forum_file()), "# Benchmarking Gatherv", "And the other one:\n# Benchmarking Gatherv") +
      "Thanks\n");
  EXPECT_THAT(findings_of(validation),
              testing::IsSupersetOf({"slower-than-larger Gatherv 8192", "slower-than-larger Gatherv 262144",
                                     "algorithm-change Allgather 64", "table-stops Allgather 4194304"}));
  EXPECT_THAT(validation.assumptions, ElementsAre(HasSubstr("16 ranks per node"), HasSubstr("fits best")));
}

/// Simulated output, stripped of all that tells it from a real run of IMB 2019.
std::string as_if_measured(const std::string& arguments) {
  std::string text = "# Intel(R) MPI Benchmarks 2019 Update 3, MPI-1 part\n";
  std::istringstream lines(collsim("run --engine flow --method imb --format imb " + arguments).output);
  for (std::string line; std::getline(lines, line);) text += contains(line, "collsim") ? "" : line + "\n";
  return text;
}

TEST(Diagnosis, FindsNoFaultInTheSimulatorsOwnOutput) {
  for (const std::string arguments :
       {"--ranks 48 --library openmpi-1.6 --method imb3 --ppn 8", "--ranks 32 --method imb --ppn 4 --format csv",
        "--ranks 20 --library mpich --ppn 1"}) {
    const std::string output =
        collsim(
            "run --engine flow --format imb --sizes 0,4:256KiB --collective "
            "barrier,bcast,reduce,allreduce,gatherv,scatter,allgather,alltoall,reduce_scatter,scan,pingpong,exchange " +
            arguments)
            .output;
    const Validation validation = validated(output);
    EXPECT_THAT(validation.assumptions, IsEmpty());
    EXPECT_THAT(findings_of(validation), testing::Each(HasSubstr("-change "))) << arguments;
    EXPECT_LT(summarise_errors(validation.tables).value_or(ErrorSummary{.worst = 1}).worst, 0.02);
  }
}

TEST(Diagnosis, AFasterMachineBreaksThePhysicalLimit) {
  EXPECT_THAT(
      findings_of(validated(as_if_measured("--collective alltoall --ranks 64 --sizes 1MiB --set fabric.link=HDR"))),
      Contains("too-fast Alltoall 1048576"));
}

TEST(Diagnosis, ASlowMachineIsFarSlowerThanSimulated) {
  EXPECT_THAT(findings_of(validated(as_if_measured(
                  "--collective allreduce --ranks 64 --sizes 8:64 --set messages.inter_node.latency=20us"))),
              ElementsAre("too-slow Allreduce 8"));
}

TEST(Diagnosis, BandwidthPointsToTheLink) {
  EXPECT_THAT(message_of(validated(as_if_measured("--collective pingpong --ppn 1 --set fabric.link=QDR")), "slow-link"),
              HasSubstr("a QDR link"));
  EXPECT_THAT(
      message_of(validated(as_if_measured("--collective pingpong --ppn 1 --set node.adapter_bandwidth=3.2GB/s")),
                 "slow-link"),
      HasSubstr("PCIe 2 x8"));
  EXPECT_THAT(findings_of(validated(as_if_measured("--collective pingpong --ppn 1"))),
              testing::Each(HasSubstr("protocol-change")));
}

TEST(Diagnosis, APingPongInsideANodeIsCalledThat) {
  EXPECT_THAT(message_of(validated(as_if_measured("--collective pingpong --ppn 2")), "intra-node"),
              HasSubstr("ran inside one node"));
}

const std::string allreduce_heading =
    "# Intel(R) MPI Benchmarks 2018, MPI-1 part\n# Benchmarking Allreduce\n# #processes = 256\n#bytes #repetitions "
    "t_min[usec] t_max[usec] t_avg[usec]\n";

TEST(Diagnosis, OffloadRepetitionsAndSpread) {
  EXPECT_THAT(findings_of(validated(allreduce_heading + "8 1000 2.00 2.10 2.05\n")),
              ElementsAre("offload Allreduce 8"));
  EXPECT_THAT(findings_of(validated(allreduce_heading + "8 2 11.00 12.00 11.50\n")),
              ElementsAre("few-repetitions Allreduce 8"));
  EXPECT_THAT(findings_of(validated(allreduce_heading + "8 1000 3.00 16.00 11.50\n")),
              ElementsAre("rank-spread Allreduce 8"));
}

std::string allreduce_runs(const std::vector<double>& times) {
  std::string text;
  for (const double time : times) text += allreduce_heading + fmt::format("8 1000 {0:.2f} {0:.2f} {0:.2f}\n", time);
  return text;
}

TEST(Diagnosis, RepeatedRunsAreCombined) {
  const Point point = validated(allreduce_runs({9, 11, 10})).tables.at(0).rows.at(0).measured;
  EXPECT_DOUBLE_EQ(in_us(point.sample.max), 10);
  EXPECT_NEAR(point.spread().value_or(0), 0.1, 1e-9);
}

TEST(Diagnosis, AChangeCountsOnlyBeyondTheBaselinesSpread) {
  const auto against = [](const std::vector<double>& baseline, double now) {
    return findings_of(validated(allreduce_runs({now}), [&](ValidateOptions& options) {
      options.platform = make_platform(plain_fdr);
      options.baseline = read_text(allreduce_runs(baseline)).tables;
    }));
  };
  EXPECT_THAT(against({12, 12.1, 11.9}, 14), ElementsAre("slower-than-baseline Allreduce 8"));
  EXPECT_THAT(against({12, 12.1, 11.9}, 10), ElementsAre("faster-than-baseline Allreduce 8"));
  EXPECT_THAT(against({10, 12, 14}, 14), IsEmpty());
}

TEST(Validate, NamesAndSkipsWhatItCannotSimulate) {
  const Validation validation =
      validated(allreduce_runs({12}) + replaced(allreduce_runs({12}), "Allreduce", "Reduce_local"));
  EXPECT_EQ(validation.tables.size(), 1);
  EXPECT_THAT(validation.skipped, ElementsAre(HasSubstr("Reduce_local at 256 ranks was skipped")));
}

TEST(Validate, TheBannerGivesTheMethodAndTheMeaningOfSizes) {
  const auto job_of = [](const std::string& version) {
    return validated(
               replaced(replaced(allreduce_runs({12}), "Allreduce", "Reduce_scatter"), "Benchmarks 2018", version))
        .tables.at(0)
        .rows.at(0)
        .prediction.job.loop();
  };
  EXPECT_EQ(job_of("Benchmark Suite V4.0.0").method, Method::Imb3);
  EXPECT_EQ(job_of("Benchmarks 2018").method, Method::Imb);
  EXPECT_EQ(job_of("Benchmarks 2019").shape().total(), Bytes(8));
  EXPECT_EQ(job_of("Benchmarks 2019 Update 1").shape().total(), Bytes(8 * 256));
}

TEST(Validate, AMapPutsThePairOnTwoNodes) {
  const Validation validation = validated(
      "# Benchmarking PingPong\n# #processes = 2; rank order (rowwise):\n# 0 16\n# ( 30 additional processes waiting "
      "in MPI_Barrier)\n#bytes #repetitions t[usec] Mbytes/sec\n0 1000 1.20 0.00\n",
      [](ValidateOptions& options) { options.platform = make_platform(plain_fdr); });
  EXPECT_NEAR(in_us(validation.tables.at(0).rows.at(0).simulated_time()), 1.15, 1e-6);
}

}  // namespace
}  // namespace collsim::test
