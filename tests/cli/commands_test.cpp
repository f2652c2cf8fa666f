#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

nlohmann::json json_of(const std::string& arguments, std::string_view input = {}) {
  const ProcessResult result = collsim(arguments + " --format json", input);
  EXPECT_EQ(result.status, 0) << result.errors;
  return nlohmann::json::parse(result.output);
}

std::string header_of(const std::string& arguments) {
  return std::string(split(collsim(arguments + " --format csv").output, '\n').front());
}

TEST(Cli, PromisedFieldsComeFirst) {
  EXPECT_THAT(header_of("run --collective barrier --ranks 4"),
              testing::StartsWith(
                  "collective,algorithm,ranks,ppn,bytes,engine,t_min_us,t_max_us,t_avg_us,hockney_us,messages"));
  EXPECT_THAT(header_of("read FORUM"),
              testing::StartsWith("file,tool,benchmark,ranks,bytes,repetitions,t_min_us,t_max_us,t_avg_us,status"));
  EXPECT_THAT(header_of("validate FORUM --engine hockney"),
              testing::StartsWith("benchmark,ranks,bytes,algorithm,engine,measured_us,simulated_us,hockney_us,error"));
}

TEST(Cli, AFlatBcastFromGivenParameters) {
  const nlohmann::json row = json_of(
      "run --collective Bcast --algorithm linear --ranks 10 --sizes 30 --engine hockney --alpha 2us --beta 10ns")
      ["rows"][0];
  EXPECT_DOUBLE_EQ(row["t_max_us"], 9 * (2 + 0.3));
  EXPECT_EQ(row["messages"], 9);
}

TEST(Cli, ASavedFitPredictsACollective) {
  const Scratch scratch;
  EXPECT_DOUBLE_EQ(json_of("fit - --at 3000 -o " + scratch.path("fit.yaml"),
                           "bytes,time_us\n0,2\n1000,3\n4000,6\n")["predictions"][0]["t_us"],
                   5);
  EXPECT_NEAR(json_of("run --collective allgather --algorithm ring --ranks 8 --sizes 2000 --engine hockney --fit " +
                      scratch.path("fit.yaml"))["rows"][0]["t_max_us"],
              7 * 4, 1e-6);
}

TEST(Cli, AllMarksTheBestAlgorithm) {
  // A latency of α in each of L rounds beats P - 1 rounds; on 12 ranks only Bruck has L.
  std::vector<std::string> names;
  for (const nlohmann::json& row :
       json_of("run --platform ideal --collective allgather --algorithm all --ranks 12 --sizes 8")
           .at("rows")
           .get<std::vector<nlohmann::json>>()) {
    names.push_back(row["algorithm"].get<std::string>() + (row["best"] == true ? "!" : ""));
  }
  EXPECT_THAT(names, ElementsAre("linear", "bruck!", "ring", "neighbor-exchange"));
}

TEST(Cli, AFallbackIsShownInEveryFormat) {
  for (const std::string format : {"table", "csv", "json", "imb"}) {
    const ProcessResult result = collsim("run --collective allgather --ranks 6 --sizes 8 --format " + format);
    EXPECT_THAT(result.output + result.errors, HasSubstr("recursive-doubling falls back to bruck")) << format;
  }
}

TEST(Cli, FlagsOverrideTheScenario) {
  const Scratch scratch;
  scratch.write("machine.yaml", file_text(Installation().platforms().find("ideal")));
  const std::string file = scratch.write("s.yaml",
                                         "platform: machine.yaml\nset: {fabric: {link: 2GB/s}}\ncollective: "
                                         "[gather]\nalgorithm: linear\nranks: 4\nsizes: [2000]\n");
  EXPECT_NEAR(json_of("run " + file)["rows"][0]["t_max_us"], 3 * 2, 1e-4);
  EXPECT_NEAR(json_of("run " + file + " --ranks 6 --set fabric.link=1GB/s")["rows"][0]["t_max_us"], 5 * 3, 1e-4);
}

TEST(Cli, TrafficOfUnevenCounts) {
  const Scratch scratch;
  const std::string file = scratch.write("s.yaml", "collective: gatherv\ncounts: [10, 0, 1KiB, 7]\nroot: 3\n");
  EXPECT_EQ(collsim("run " + file + " --traffic " + scratch.path("t.csv")).status, 0);
  EXPECT_EQ(file_text(scratch.path("t.csv")), "src,dst,messages,bytes\n0,3,1,10\n2,3,1,1024\n");
}

TEST(Cli, ImbFormatMarksWhatImbWouldRefuse) {
  const std::string output = collsim(
                                 "run --collective gatherv,allgather --ranks 512 --sizes 1MiB:8MiB --method imb3 "
                                 "--engine hockney --format imb --mem 2.5")
                                 .output;
  EXPECT_THAT(output, AllOf(HasSubstr("4194304 int-overflow.;"), HasSubstr("8388608 out-of-mem.; needed X=   4.009 GB"),
                            HasSubstr("would not fit in a node's memory")));
}

TEST(Cli, VerifyPrintsTheProduct) {
  EXPECT_EQ(json_of("verify --collective reduce --op prod --values 1,2,3,4,5")["result"], 120);
  EXPECT_EQ(json_of("verify --collective reduce --op MPI_SUM --values 1,2,3,4,5")["result"], 15);
  EXPECT_THAT(collsim("verify --op sum --values 1,2").output,
              AllOf(HasSubstr("rank 1 sends 2 to rank 0"), HasSubstr("Result: 3")));
}

TEST(Cli, ToleranceSetsTheExitStatus) {
  const std::string table = "# Benchmarking PingPong\n#bytes #repetitions t[usec] Mbytes/sec\n1000 1000 2.50 400.00\n";
  // `ideal` takes 2 us, which is 20% less.
  EXPECT_EQ(collsim("validate - --platform ideal --tolerance 21%", table).status, 0);
  EXPECT_EQ(collsim("validate - --platform ideal --tolerance 19%", table).status, 1);
}

TEST(Cli, BadInputSaysWhatToChange) {
  const Scratch scratch;
  const std::string fdr = file_text(Installation().platforms().find("fdr-fat-tree"));
  const std::string run = "run --collective allgather --sizes 8 ";
  for (const auto& [arguments, advice] : std::vector<std::pair<std::string, std::string>>{
           {run + "--platform " + scratch.write("a.yaml", replaced(fdr, "radix:", "radx:")),
            "a.yaml:14: fabric.radx: unknown key. Did you mean 'radix'?"},
           {run + "--platform " + scratch.write("b.yaml", replaced(fdr, "185ns", "185")),
            "b.yaml:16: fabric.switch_latency: '185' has no unit"},
           {"run " + scratch.write("c.yaml", "collective: bcast\nsize: 8\n"),
            "c.yaml:2: size: unknown key. Did you mean 'sizes'?"},
           {run + "--ranks 1024 --set fabric.nodes=32", "--set fabric.nodes=64"},
           {run + "--ppn 32", "--set node.cores=32"},
           {run + "--ranks 12 --algorithm recursive-doubling", "Use --ranks 8 or 16"},
           {run + "--ranks 7 --algorithm neighbour-exchange", "an even number of ranks"},
           {run + "--ranks 0", "--ranks: '0' is not a whole number from 1"},
           {run + "--ranks 8 --segment 1KiB", "--segment: no algorithm of this run"},
           {run + "--rank 8", "Did you mean '--ranks'?"},
           {run + "--platform fdr-fattre", "Did you mean 'fdr-fat-tree'?"},
           {run + "-o " + scratch.path("no/such.csv"), "cannot be written"},
           {"run --collective bcast --ranks 4 --root 4", "--root: '4' is not a whole number from 0 to 3"},
           {"run --collective bcast --ranks 4 --traffic -", "--traffic describes one call"},
           {"validate " + scratch.write("empty.txt", "The job was cancelled.\n"), "no benchmark table found"},
           {"validate FORUM --benchmark bcast", "There are: Allgather at 1024 ranks, Gatherv at 512 ranks"},
           {"read " + scratch.path("empty.txt") + " -o " + scratch.path("empty.txt"), "would be lost"},
           {"verify --op band --type double", "MPI does not allow band on the type double"},
           {"valdate x", "Did you mean 'validate'?"}}) {
    const ProcessResult result = collsim(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_EQ(result.output, "") << arguments;
    EXPECT_THAT(result.errors, HasSubstr(advice));
  }
}

TEST(Cli, EveryShippedScenarioRuns) {
  ASSERT_THAT(Installation().scenarios().names(), Not(IsEmpty()));
  for (const std::string& name : Installation().scenarios().names()) {
    // Sweeps take minutes.
    if (contains(file_text(Installation().scenarios().find(name)), "\nsweep:"))
      EXPECT_EQ(collsim("sweep --dry-run -o " + Scratch().path(name) + " " + name).status, 0) << name;
    else if (contains(file_text(Installation().scenarios().find(name)), "\ntraining:"))
      EXPECT_EQ(json_of("run " + name)["summary"][0]["fits"], true) << name;
    else
      EXPECT_THAT(json_of("run --engine hockney " + name)["rows"], Not(IsEmpty())) << name;
  }
}

TEST(Docs, TheAlgorithmPageIsCurrent) {
  EXPECT_EQ(file_text(COLLSIM_SOURCE "/docs/algorithms.md"), collsim("list algorithms --format markdown").output)
      << "run: collsim list algorithms --format markdown -o docs/algorithms.md";
  EXPECT_EQ(file_text(COLLSIM_SOURCE "/docs/flags.md"), collsim("manual --markdown").output)
      << "run: collsim manual --markdown -o docs/flags.md";
}

}  // namespace
}  // namespace collsim::test
