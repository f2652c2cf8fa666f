
#include "core/yaml.hpp"
#include "programs/traffic.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::string chosen(const std::string& library, const std::string& collective, int ranks, std::int64_t bytes,
                   int ppn = 1) {
  const Job job = make_job({.collective = collective,
                            .algorithm = "auto",
                            .ranks = ranks,
                            .ppn = ppn,
                            .bytes = Bytes(bytes),
                            .platform = "fdr-fat-tree",
                            .set = {},
                            .library = library});
  return to_string(resolve(job.loop().choice, job.loop().shape()));
}

// The expected choices are worked out from each library's source. validation/openmpi/compare.py holds openmpi-4.1
// against the real library, up to the rank counts that one computer can run.
TEST(Library, OldOpenMpiSwitchesAllgatherAt50000Bytes) {
  EXPECT_EQ(chosen("openmpi-1.6", "allgather", 1024, 32), "recursive-doubling");
  EXPECT_EQ(chosen("openmpi-1.6", "allgather", 1024, 64), "neighbor-exchange");
  EXPECT_EQ(chosen("openmpi-1.6", "allgather", 1000, 49), "bruck");
  EXPECT_EQ(chosen("openmpi-1.6", "allgather", 1001, 50), "ring");
}

TEST(Library, OldOpenMpiFollowsItsSlopedThresholds) {
  // At 4 MiB the three lines allow fewer than 8.88, 11.1 and 22.3 ranks.
  EXPECT_EQ(chosen("openmpi-1.6", "bcast", 8, 4 << 20), "pipeline:segment=128KiB");
  EXPECT_EQ(chosen("openmpi-1.6", "bcast", 9, 4 << 20), "split-binary:segment=8KiB");
  EXPECT_EQ(chosen("openmpi-1.6", "bcast", 22, 4 << 20), "pipeline:segment=16KiB");
  EXPECT_EQ(chosen("openmpi-1.6", "bcast", 23, 4 << 20), "pipeline:segment=8KiB");
  // 0.6016 x 64 + 1.3496 = 39.85
  EXPECT_EQ(chosen("openmpi-1.6", "reduce", 40, 65536), "binomial:segment=1KiB");
  EXPECT_EQ(chosen("openmpi-1.6", "reduce", 39, 65536), "pipeline:segment=1KiB");
}

TEST(Library, NewOpenMpiAtLargeRankCounts) {
  EXPECT_EQ(chosen("openmpi-4.1", "allgather", 1024, 4095), "recursive-doubling");
  EXPECT_EQ(chosen("openmpi-4.1", "allgather", 1024, 4096), "neighbor-exchange");
  EXPECT_EQ(chosen("openmpi-4.1", "allreduce", 1024, 2044), "reduce-bcast");
  EXPECT_EQ(chosen("openmpi-4.1", "allreduce", 4096, 8192), "recursive-doubling");
  EXPECT_EQ(chosen("openmpi-4.1", "barrier", 1024, 0), "tree");
}

TEST(Library, MpichIsNodeAware) {
  EXPECT_EQ(chosen("mpich", "allreduce", 64, 2048), "recursive-doubling");
  EXPECT_EQ(chosen("mpich", "allreduce", 64, 2052), "rabenseifner-mpich");
  EXPECT_EQ(chosen("mpich", "bcast", 64, 1 << 19, 16), "scatter-ring");
  EXPECT_EQ(chosen("mpich", "alltoall", 64, 32769), "pairwise-xor");
  const Job job = make_job({.collective = "allreduce",
                            .algorithm = "auto",
                            .ranks = 64,
                            .ppn = 16,
                            .bytes = Bytes(8),
                            .platform = "fdr-fat-tree",
                            .set = {},
                            .library = "mpich"});
  EXPECT_THAT(decide(job.loop().choice, job.loop().shape()).parts,
              ElementsAre("reduce binomial", "allreduce recursive-doubling", "bcast binomial-mpich"));
}

TEST(Library, EveryShippedOneCoversEveryCollective) {
  for (const std::string name : {"openmpi-1.6", "openmpi-4.1", "mpich"}) {
    for (const CollectiveTraits& kind : all_collectives())
      EXPECT_TRUE(Library::load(name, {}).covers(kind.id)) << name << ' ' << kind.name;
  }
}

TEST(Library, FallbacksAreReported) {
  const Job job =
      make_job({.collective = "allreduce", .algorithm = "segmented-ring", .ranks = 8, .ppn = 1, .bytes = Bytes(4)});
  EXPECT_THAT(decide(job.loop().choice, job.loop().shape()).fallbacks,
              ElementsAre(HasSubstr("falls back to ring"), HasSubstr("falls back to recursive-doubling")));
}

TEST(Library, AUsersFileCanChangeOneRule) {
  const Scratch scratch;
  const std::string file = scratch.write(
      "mine.yaml", "based_on: mpich\nrules:\n  Allgather: [{if: 2 * ranks + 1 >= 9 and not even, use: bruck}, ring]\n");
  EXPECT_EQ(chosen(file, "allgather", 5, 8), "bruck");
  EXPECT_EQ(chosen(file, "allgather", 3, 8), "ring");
  EXPECT_EQ(chosen(file, "allgather", 6, 8), "ring");
  EXPECT_EQ(chosen(file, "gather", 6, 8), "binomial");
}

TEST(Library, FamilyAndVersionAreInherited) {
  const auto identity = [](const Library& library) {
    const std::optional<LibraryVersion> version = library.version();
    return fmt::format("{} {}", to_string(library.family()),
                       version ? fmt::format("{}.{}", version->major, version->minor) : "?");
  };
  const Scratch scratch;
  const auto of_file = [&](const std::string& text) {
    return identity(Library::load(scratch.write("mine", text), {}));
  };
  EXPECT_EQ(of_file("based_on: openmpi-1.6\nname: mpich"), "openmpi 1.6");
  EXPECT_EQ(of_file("based_on: mpich\nversion: 4.10.2"), "mpich 4.10");
  EXPECT_EQ(of_file("based_on: mpich\nfamily: intelmpi"), "intelmpi ?");
  EXPECT_EQ(of_file("1 7 1 2 1 0 6 0 0"), "openmpi 4.1");
  EXPECT_EQ(identity(Library::load("mpich", {}).with_forced("bcast=linear")), "mpich 3.2");
  EXPECT_EQ(identity(Library(parse_yaml("stored", to_yaml(Library::load("openmpi-1.6", {}).source())), "", {})),
            "openmpi 1.6");

  // Files without the keys: a copy under another name, an edited copy that keeps its name, and one that keeps neither.
  const std::string copy =
      replaced(file_text(COLLSIM_SOURCE "/libraries/openmpi-1.6.yaml"), "family: openmpi\nversion: 1.6\n", "");
  const std::string edited = replaced(copy, "bytes < 10000", "bytes < 20000");
  EXPECT_EQ(of_file(replaced(copy, "name: openmpi-1.6", "name: mpich")), "openmpi 1.6");
  EXPECT_EQ(of_file(edited), "openmpi 1.6");
  EXPECT_EQ(of_file(replaced(edited, "name: openmpi-1.6", "name: openmpi-site")), "unknown ?");

  EXPECT_THAT(input_error([&] { of_file("based_on: mpich\nfamily: mpih"); }),
              AllOf(HasSubstr("mine:2"), HasSubstr("Did you mean 'mpich'?")));
  EXPECT_THAT(input_error([&] { of_file("based_on: mpich\nversion: new"); }),
              AllOf(HasSubstr("mine:2"), HasSubstr("such as 4.1")));
  EXPECT_THAT(input_error([&] { of_file("based_on: mpich\nfamily: unknown\nversion: 4"); }),
              HasSubstr("needs a 'family'"));
}

TEST(Library, MistakesNameTheLine) {
  const auto error = [](const std::string& rules) {
    return input_error([&] { Library(parse_yaml("l.yaml", "based_on: mpich\nrules:\n  " + rules), "l", {}); });
  };
  EXPECT_THAT(error("bcast: binomal"), AllOf(HasSubstr("l.yaml:3"), HasSubstr("Did you mean 'binomial'?")));
  EXPECT_THAT(error("bcast: [{if: rank < 4, use: linear}, linear]"), HasSubstr("Did you mean 'ranks'?"));
  EXPECT_THAT(error("bcast: [{if: ranks < 4, use: linear}]"), HasSubstr("the last rule"));
  EXPECT_THAT(error("bcast: linear:segment=8"), HasSubstr("not a setting of linear"));
}

// Totals recorded from Open MPI 4.1.4's monitoring component.
TEST(Traffic, MatchesRecordedOpenMpi) {
  const auto totals = [](const JobSpec& spec) {
    const Job job = make_job(spec);
    std::pair<std::int64_t, std::int64_t> sum;
    for (const PairTraffic& pair : traffic_of(job.loop().choice, job.loop().shape()))
      sum = {sum.first + pair.messages, sum.second + pair.bytes.value()};
    return sum;
  };
  EXPECT_THAT(totals({"allgather", "recursive-doubling", 6, 1, KiB}), testing::Pair(18, 30720));
  EXPECT_THAT(totals({"allreduce", "rabenseifner", 6, 1, 8 * KiB}), testing::Pair(24, 90112));
  EXPECT_THAT(totals({"bcast", "scatter_allgather_ring", 8, 1, 64 * KiB}), testing::Pair(63, 557056));
  EXPECT_THAT(totals({"reduce", "rabenseifner", 8, 1, 8 * KiB}), testing::Pair(31, 69632));
}

}  // namespace
}  // namespace collsim::test
