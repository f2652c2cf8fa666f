#include <sstream>

#include "analysis/tune/tune.hpp"
#include "collectives/openmpi_rules.hpp"
#include "core/text.hpp"
#include "engines/flow/flow_engine.hpp"
#include "output/mpi_settings/export.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TunedLibrary tuned_with(const std::vector<std::pair<std::string, std::string>>& flags, Target target = Target::OpenMpi,
                        std::optional<double> margin = std::nullopt) {
  Setting given;
  for (const auto& [key, value] : flags) given.assign(key, flag_setting("--" + key, value));
  return tune(read_scenario({}, std::nullopt, given, {}), target, TuneFor::Export, margin, {.engine = Engine::Flow});
}

std::string exported(const TunedLibrary& tuned) {
  std::ostringstream text;
  write_export(text, tuned, "my rules");
  return text.str();
}

// With α = 1 us and β = 1 ns, recursive doubling takes 6 (α + nβ) and Rabenseifner 12α + 2 (63/64) nβ.
TEST(Tune, ChangesOnlyWhereTheGainExceedsTheMargin) {
  const std::vector<std::pair<std::string, std::string>> flags{
      {"platform", "ideal"}, {"collective", "allreduce"}, {"ranks", "64"}, {"sizes", "8,2KiB,16KiB"}};
  const TunedLibrary tuned = tuned_with(flags);
  ASSERT_EQ(tuned.points.size(), 3);
  EXPECT_EQ(tuned.points[0].search.best.choice, tuned.points[0].usual.choice);
  EXPECT_NEAR(in_us(tuned.points[1].usual.time), 6 * 3.048, 0.01);
  EXPECT_NEAR(in_us(tuned.points[1].search.best.time), 12 + 2 * 63 * 0.032, 0.01);
  EXPECT_FALSE(tuned.points[1].is_changed);
  EXPECT_TRUE(tuned.points[2].is_changed);
  EXPECT_EQ(to_string(tuned.points[2].tuned().choice), "rabenseifner");
  EXPECT_NEAR(in_us(tuned.points[2].tuned().time), 12 + 2 * 63 * 0.256, 0.01);
  EXPECT_TRUE(tuned_with(flags, Target::OpenMpi, 0.1).points[1].is_changed);
}

// A pipeline takes (P + s - 2)(α + nβ/s), which is least at s = sqrt((P - 2) nβ / α) = 79. Of the powers of two, 64 is
// best.
TEST(Tune, FindsTheSegmentOfAPipeline) {
  const TunedLibrary tuned =
      tuned_with({{"platform", "ideal"}, {"collective", "bcast"}, {"ranks", "8"}, {"sizes", "1MiB"}});
  EXPECT_EQ(to_string(tuned.points[0].tuned().choice), "pipeline:segment=16KiB");
  EXPECT_NEAR(in_us(tuned.points[0].tuned().time), 70 * 17.384, 0.1);
}

TEST(Tune, BoundsNeverExcludeTheFastest) {
  const TunedLibrary tuned = tuned_with({{"collective", "allgather,alltoall,bcast,reduce,scatter"},
                                         {"ranks", "12"},
                                         {"ppn", "4"},
                                         {"sizes", "8,3000,32KiB"}});
  std::size_t excluded = 0;
  for (const TunedPoint& point : tuned.points) {
    Job job = point.job;
    job.program->library =
        std::make_shared<const Library>(openmpi::with_rules(*job.program->library, tuned.rules, "tuned"));
    const std::vector<Choice> candidates = candidates_for(Target::OpenMpi, job.loop().shape(), point.ranks_below - 1);
    for (const Choice& choice : candidates) {
      job.loop().choice = choice;
      EXPECT_GE(run_on_flow(job).max / point.search.best.time, 0.99) << to_string(choice);
    }
    excluded += candidates.size() - std::min<std::size_t>(candidates.size(), point.search.simulated + 1);
  }
  EXPECT_GT(excluded, 0);
}

std::vector<std::string> candidate_names(Target target, const JobSpec& spec) {
  const Job job = make_job(spec);
  std::vector<std::string> names;
  for (const Choice& choice : candidates_for(target, job.loop().shape(), spec.ranks))
    add_once(names, std::string(choice.algorithm->name));
  return names;
}

TEST(Tune, TriesOnlyWhatTheTargetHasAndCanRunSafely) {
  EXPECT_THAT(candidate_names(Target::Mpich, {"allgather", "auto", 6, 1, KiB}), ElementsAre("bruck", "ring"));
  EXPECT_THAT(candidate_names(Target::Mpich, {"alltoall", "auto", 6, 1, KiB}),
              ElementsAre("pairwise-xor", "bruck", "scattered"));
  EXPECT_THAT(
      candidate_names(Target::OpenMpi, {.collective = "allreduce", .ranks = 8, .bytes = KiB, .library = "openmpi-1.6"}),
      Not(Contains("rabenseifner")));
  // 64 floats are enough for it, but 32 doubles would make it linear.
  EXPECT_THAT(candidate_names(Target::OpenMpi, {"allreduce", "auto", 64, 1, Bytes(256)}),
              Not(Contains("rabenseifner")));
  EXPECT_THAT(candidate_names(Target::OpenMpi, {"allreduce", "auto", 64, 1, Bytes(512)}), Contains("rabenseifner"));
  EXPECT_THAT(input_error([] { tuned_with({{"collective", "gatherv"}, {"ranks", "8"}}); }),
              HasSubstr("no choice of algorithms for gatherv"));
}

// MPICH's default for these is the ring, at 63α + 63mβ. Recursive doubling takes 6α + 63mβ, and is Intel's number 1.
TEST(Tune, EachExportMeasuresSizeInItsLibrarysWay) {
  const std::vector<std::pair<std::string, std::string>> flags{{"platform", "ideal"},
                                                               {"library", "mpich"},
                                                               {"collective", "allgather"},
                                                               {"ranks", "64"},
                                                               {"sizes", "8KiB,16KiB,64KiB"}};
  EXPECT_THAT(exported(tuned_with(flags, Target::Intel, 0.03)),
              AllOf(HasSubstr(". 'my rules' && mpirun"),
                    testing::ContainsRegex("ALLGATHER='0:0-8191;[12]:8192-32767;0:32768-2147483647'")));
  EXPECT_THAT(exported(tuned_with(flags, Target::OpenMpi, 0.03)),
              testing::ContainsRegex("524288 [23] 0 0 .*2097152 0 0 0"));
  EXPECT_THAT(
      exported(tuned_with(flags, Target::Mpich, 0.03)),
      AllOf(HasSubstr("total_msg_size<=524287"), HasSubstr("total_msg_size<=2097151"), HasSubstr("comm_size<=127")));
}

TEST(Tune, AnExportMustKeepTheDefaultThatWasSimulated) {
  for (const std::string flags : {"--export mpich --library openmpi-4.1", "--export openmpi --library mpich",
                                  "--export intel --platform fdr-forum-fitted"}) {
    const ProcessResult result = collsim("tune --ranks 32 --sizes 8 " + flags);
    EXPECT_EQ(result.status, 2) << flags;
    EXPECT_THAT(result.errors, HasSubstr("would keep its own"));
  }
}

TEST(Tune, AnAlgorithmForTwoRanksNeverReachesThree) {
  EXPECT_EQ(tuned_with({{"collective", "allgather"}, {"ranks", "2"}, {"sizes", "8"}}).points[0].ranks_below, 3);
}

}  // namespace
}  // namespace collsim::test
