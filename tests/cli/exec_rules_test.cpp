// The rules of MPI that a correct program relies on.

#include <nlohmann/json.hpp>

#include "cli/exec_support.hpp"
#include "collectives/registry.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

void expect_no_mistakes(const std::string& flags, const std::vector<std::string>& words) {
  const ProcessResult result = exec_with(flags, words);
  EXPECT_EQ(result.status, 0) << flags << ": " << result.errors;
  EXPECT_THAT(result.output, testing::StartsWith("0 mistakes\n")) << flags;
}

void expect_no_mistakes_in_a_pair(const std::vector<std::string>& words) {
  for (const std::string flags : {"-n 2 --ppn 1", "-n 2 --ppn 2"}) expect_no_mistakes(flags, words);
}

void expect_one_line(const std::vector<std::string>& words, int status, const std::string& cause,
                     const std::string& flags = "") {
  const ProcessResult result = exec_with("-n 2 --ppn 2 " + flags, words);
  EXPECT_EQ(result.status, status) << cause;
  EXPECT_THAT(result.errors, HasSubstr(cause));
  EXPECT_EQ(std::ranges::count(result.errors, '\n'), 1) << result.errors;
}

TEST(ExecRules, MessagesNeverOvertake) { expect_no_mistakes_in_a_pair({"matching", "order"}); }

TEST(ExecRules, ProbesFindTheOldestMessage) { expect_no_mistakes_in_a_pair({"matching", "probes"}); }

TEST(ExecRules, RequestsCanBeCancelledAndFreed) { expect_no_mistakes_in_a_pair({"matching", "requests"}); }

TEST(ExecRules, DatatypesAreDecodedAsTheyWereMade) { expect_no_mistakes("-n 1", {"matching", "decoding"}); }

TEST(ExecRules, AnUnmatchedProbeIsADeadlock) {
  expect_one_line({"matching", "lone-probe"}, 1, "deadlock: rank 0 and 1 other are in MPI_Probe");
  expect_one_line({"matching", "lone-mprobe"}, 1, "deadlock: rank 0 and 1 other are in MPI_Mprobe");
}

// Open MPI 1.6 sends 8 KiB eagerly between nodes, and by rendezvous inside one. Over UCX, a blocking send is still
// eager.
TEST(ExecRules, EachPairHasItsOwnEagerLimit) {
  expect_no_mistakes("-n 2 --ppn 1 --library openmpi-1.6", {"matching", "both-send"});
  expect_one_line({"matching", "both-send"}, 1, "deadlock: rank 0 and 1 other are in MPI_Send",
                  "--library openmpi-1.6");
  expect_no_mistakes("-n 2 --ppn 2 --library openmpi-5", {"matching", "both-send"});
}

TEST(ExecRules, TruncationIsAnError) {
  expect_one_line({"matching", "truncate"}, 1, "MPI_Sendrecv on rank 1: MPI_ERR_TRUNCATE");
}

TEST(ExecRules, AnUnsupportedFunctionIsRefusedByName) {
  expect_one_line({"matching", "intercomm"}, 2, "MPI_Intercomm_create is not supported");
}

TEST(ExecRules, CommunicatorsNeverMatchEachOther) {
  expect_no_mistakes_in_a_pair({"communicators", "crossed"});
  expect_one_line({"communicators", "crossed-barriers"}, 1, "deadlock: rank 0 and 1 other are in MPI_Barrier");
  expect_one_line({"communicators", "crossed-allreduces"}, 1, "deadlock: rank 0 and 1 other are in MPI_Allreduce");
}

TEST(ExecRules, NonblockingCollectivesKeepTheirOrder) {
  expect_no_mistakes("-n 5 --ppn 2", {"communicators", "nonblocking"});
}

TEST(ExecRules, EveryComposedAlgorithmCanBeForced) {
  std::vector<std::string> two_levels;
  for (const CollectiveTraits& collective : all_collectives()) {
    for (const Algorithm* algorithm : algorithms_for(collective.id)) {
      const std::string choice = fmt::format("{}={}", collective.name, algorithm->name);
      if (algorithm->name == "two-level") {
        two_levels.push_back(choice);
      } else if (algorithm->parts != nullptr) {
        expect_no_mistakes("-n 7 --ppn 3 --algorithm bcast=two-level,reduce=two-level," + choice,
                           {"every_collective", "100"});
      }
    }
  }
  ASSERT_THAT(two_levels, testing::Contains("allreduce=two-level"));
  for (const std::string layout : {"--ppn 1", "--ppn 7", "--ppn 3 --placement cyclic", "--ppn 3 --library mpich"})
    expect_no_mistakes(fmt::format("-n 7 {} --algorithm {}", layout, join(two_levels, ",")),
                       {"every_collective", "1", "5000"});
}

TEST(ExecRules, AForcedTwoLevelAlgorithmTakesAsLongAsUnderRun) {
  for (const std::string collective : {"allgather", "allreduce", "bcast"}) {
    for (const std::string layout : {"--ranks 12 --ppn 4 --set node.cache=0", "--ranks 4 --ppn 4 --set node.cache=0"}) {
      const nlohmann::json row = nlohmann::json::parse(
          collsim(fmt::format("run --engine flow --format json --collective {} --algorithm two-level --sizes 8192 {}",
                              collective, layout))
              .output)["rows"][0];
      const nlohmann::json profile =
          profile_of(fmt::format("{} --algorithm {}=two-level", layout, collective), {"behave", collective, "8192"});
      EXPECT_NEAR(profile["simulated_us"].get<double>() / row["t_max_us"].get<double>(), 1, 0.005) << collective;
      EXPECT_THAT(profile["algorithms"][0]["algorithm"].get<std::string>(), testing::StartsWith("two-level"));
    }
  }
}

}  // namespace
}  // namespace collsim::test
