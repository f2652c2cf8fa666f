#include <limits>

#include "collsim/collsim.hpp"
#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

ScenarioRequest ring_on_ideal() {
  return {.collectives = {"allgather"},
          .algorithms = {"ring"},
          .ranks = {9},
          .sizes = {Bytes(1000)},
          .platform = {.name = "ideal"},
          .simulation = {.engine = "flow"}};
}

template <typename Request>
std::string request_error(const Request& request, const RequestContext& context = {}) {
  return input_error([&] { static_cast<void>(run(request, context)); });
}

/// Half a round trip of 2 us plus 1 ns for each byte.
std::string write_ping_pong(const Scratch& scratch) {
  std::string text = "# Benchmarking PingPong\n# #processes = 2\n#bytes #repetitions t[usec] Mbytes/sec\n";
  for (const int bytes : {1000, 2000, 4000, 8000})
    text += fmt::format("{} 1000 {:.2f} {:.2f}\n", bytes, 2 + bytes / 1000.0, bytes / (2 + bytes / 1000.0));
  return scratch.write("pingpong.txt", text);
}

// On `ideal` α = 1 us and β = 1 ns. A ring takes (P - 1)(α + mβ), and each rank sends only to the next.
TEST(Requests, RunGivesTimesExplanationTimelineAndTraffic) {
  std::vector<std::string> notes;
  const RunResult result = run(
      RunRequest{.scenario = ring_on_ideal(), .explain = true, .trace = true, .trace_ranks = "0-1", .traffic = true},
      {.on_note = [&](const Note& note) { notes.push_back(note.text); }});
  ASSERT_EQ(result.study->rows.size(), 1);
  EXPECT_NEAR(in_us(result.study->rows.front().prediction.timing.max), 16, 0.01);
  ASSERT_EQ(result.explanations.size(), 1);
  EXPECT_EQ(result.explanations.front().row, result.study->rows.data());
  EXPECT_EQ(result.timeline.value_or(Timeline()).ranks.size(), 2);
  EXPECT_EQ(result.traffic.value_or(std::vector<PairTraffic>()).size(), 9);
  EXPECT_THAT(notes, ElementsAre(HasSubstr("2 of the 9 ranks")));
}

TEST(Requests, QuantitiesOverrideThePlatform) {
  ScenarioRequest scenario = ring_on_ideal();
  scenario.simulation = {.engine = "hockney", .alpha = 3.0 * microsecond, .beta = 0.25 * nanosecond_per_byte};
  EXPECT_NEAR(in_us(run(RunRequest{.scenario = scenario}).study->rows.front().prediction.timing.max), 8 * 3.25, 1e-9);
}

TEST(Requests, ReadFitAndValidateMeasurements) {
  const Scratch scratch;
  const ReadRequest file{.files = {write_ping_pong(scratch)}};
  EXPECT_EQ(run(file).measurements.tables.at(0).rows.size(), 4);
  const Fit fit = run(FitRequest{.measurements = file, .at = {Bytes(3000)}}).fit;
  EXPECT_NEAR(in_us(fit.plain.line.alpha), 2, 1e-6);
  EXPECT_NEAR(in_us(fit.predictions.at(0).time), 5, 1e-6);

  // The platform is 1 us quicker than the 3, 4, 6 and 10 us that were measured: a median error of about a fifth.
  ValidateRequest request{
      .runs = {.measurements = file, .ppn = 1, .platform = {.name = "ideal"}, .simulation = {.engine = "flow"}},
      .tolerance = 0.1};
  EXPECT_EQ(run(request).above_tolerance.size(), 1);
  request.tolerance = 1.5;
  EXPECT_THAT(run(request).above_tolerance, IsEmpty());
}

TEST(Requests, VerifyListPlanAndTopology) {
  const VerifyResult product = run(VerifyRequest{.op = "prod", .values = "1,2,3,4,5"});
  EXPECT_TRUE(product.all_passed);
  EXPECT_THAT(product.checks.at(0).result.outputs.at(0), ElementsAre("120"));
  EXPECT_THAT(names_of(run(ListRequest{.section = "platforms"}).sections.at(0).entries), Contains("ideal"));
  EXPECT_EQ(std::ranges::max(run(PlanRequest{.nodes = 6}).runs, {}, &PlannedRun::nodes).nodes, 6);
  const TopologyResult fabric = run(TopologyRequest{.platform = {.set = {"fabric.nodes=72"}}, .figures = false});
  EXPECT_EQ(fabric.inventory.nodes, 72);
  EXPECT_FALSE(fabric.figures);
}

// A broadcast of a few bytes on `ideal` cannot take fewer than log2 P rounds of α.
TEST(Requests, TuneFindsATree) {
  const TuneResult result = run(TuneRequest{
      .scenario = {.collectives = {"bcast"}, .ranks = {16}, .sizes = {Bytes(4)}, .platform = {.name = "ideal"}},
      .export_library = "mpich"});
  EXPECT_EQ(result.tuned.target, Target::Mpich);
  EXPECT_EQ(result.tuned.library().name(), "mpich");
  EXPECT_NEAR(in_us(result.tuned.points.at(0).search.best.time), 4, 0.05);
}

TEST(Requests, ValuesOutOfRangeAreRefused) {
  ScenarioRequest scenario = ring_on_ideal();
  scenario.sizes = {Bytes(-1)};
  EXPECT_THAT(request_error(RunRequest{.scenario = scenario}), AllOf(HasSubstr("--sizes"), HasSubstr("negative")));
  EXPECT_THAT(request_error(RunRequest{.scenario = ring_on_ideal()}, {.jobs = 0}), HasSubstr("--jobs"));
  EXPECT_THAT(request_error(TopologyRequest{.ppn = 0}), HasSubstr("--ppn"));
  EXPECT_THAT(request_error(VerifyRequest{.ranks = {0}}), HasSubstr("--ranks"));
  EXPECT_THAT(request_error(TuneRequest{.margin = std::numeric_limits<double>::quiet_NaN()}), HasSubstr("--margin"));
  EXPECT_THAT(request_error(ReadRequest()), HasSubstr("name a file"));
  EXPECT_THAT(request_error(SweepRequest()), HasSubstr("name a scenario"));
  EXPECT_THAT(request_error(ExecRequest()), HasSubstr("name a program"));
}

TEST(Requests, NeverReadWhatTheCallerWillWrite) {
  const Scratch scratch;
  const std::string file = write_ping_pong(scratch);
  EXPECT_THAT(request_error(ReadRequest{.files = {file}}, {.outputs = {{.flag = "output", .path = file}}}),
              HasSubstr("is an input"));
}

TEST(Installations, DoNotAffectEachOther) {
  const Scratch other;
  std::filesystem::create_directories(other.path("share/collsim/platforms"));
  std::filesystem::create_directories(other.path("share/collsim/libraries"));
  other.write("share/collsim/platforms/mine.yaml", file_text(Installation().platforms().find("ideal")));
  other.write("share/collsim/libraries/openmpi-4.1.yaml",
              "eager_below: {intra_node: 1KiB, inter_node: 1KiB}\nrules: {allgather: ring}\n");
  other.write("share/collsim/libraries/derived.yaml", "based_on: openmpi-4.1\n");
  // Libraries are loaded at the first query, after both simulators exist.
  Simulator own("mine", {}, other.path(""));
  Simulator usual("ideal");
  Query query{.collective = "allgather", .ranks = 8, .bytes = Bytes(8)};
  EXPECT_EQ(own.simulate(query).algorithm, "ring");
  EXPECT_NE(usual.simulate(query).algorithm, "ring");
  query.library = "derived";
  EXPECT_EQ(own.simulate(query).algorithm, "ring");
  EXPECT_THAT(request_error(RunRequest{.scenario = {.collectives = {"allgather"},
                                                    .ranks = {2},
                                                    .platform = {.name = "mine"},
                                                    .simulation = {.engine = "smpi"}}},
                            {.prefix = other.path("")}),
              HasSubstr("cannot start " + other.path("libexec")));
}

TEST(Api, TheManualShowsTheExampleProgram) {
  const std::string page = file_text(COLLSIM_SOURCE "/docs/api.md");
  const std::size_t start = page.find("```cpp\n") + 7;
  const std::string shown = replaced(page.substr(start, page.find("```", start) - start), " ", "");
  EXPECT_THAT(shown, HasSubstr("collsim::run("));
  EXPECT_THAT(replaced(file_text(COLLSIM_SOURCE "/examples/api/predict.cpp"), " ", ""), HasSubstr(shown));
}

}  // namespace
}  // namespace collsim::test
