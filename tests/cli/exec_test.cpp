#include <nlohmann/json.hpp>

#include "cli/exec_support.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(Exec, CollectivesGiveTheRightResults) {
  for (const std::string flags :
       {"-n 7 --ppn 3", "-n 8 --ppn 2 --library mpich", "-n 5 --platform ideal --library openmpi-1.6"}) {
    const ProcessResult result = exec_with(flags + " --notes", {"every_collective", "0", "1", "100", "5000"});
    EXPECT_EQ(result.status, 0) << result.errors;
    EXPECT_THAT(result.output, AllOf(testing::StartsWith("0 mistakes\n"),
                                     HasSubstr("Non-blocking calls progress only inside MPI calls")));
  }
}

TEST(Exec, DerivedDatatypesFollowTheirTypeMaps) {
  EXPECT_THAT(exec_with("-np 2", {"datatypes", "1000"}).output, testing::StartsWith("0 mistakes\n"));
}

TEST(Exec, PersistentRequestsLoseNoMessage) {
  // 1 + 2 + ... + 100
  for (const std::string flags : {"-n 6 --ppn 4", "-n 2 --ppn 1"})
    EXPECT_THAT(exec_with(flags, {"behave", "persist"}).output, testing::StartsWith("sum 5050\n"));
}

TEST(Exec, TheProgramSeesTheNodes) {
  EXPECT_THAT(exec_with("-n 4 --ppn 2 --placement cyclic", {"behave", "node"}).output,
              AllOf(HasSubstr("0: node0 2\n"), HasSubstr("1: node1 4\n"), HasSubstr("2: node0 2\n")));
}

TEST(Exec, AFallbackIsNamed) {
  EXPECT_THAT(exec_with("-n 6 --algorithm allgather=recursive-doubling", {"behave", "allgather", "8"}).output,
              HasSubstr("recursive-doubling falls back to bruck"));
}

TEST(Exec, ACallTakesAsLongAsUnderRun) {
  for (const std::string collective : {"pingpong", "allgather", "allreduce", "alltoall", "bcast"}) {
    // Eager everywhere, eager only between nodes, and nowhere.
    for (const std::string size : {"8", "8192", "100000"}) {
      const bool is_pair = collective == "pingpong";
      const std::string flags = is_pair ? "--ranks 2 --ppn 2" : "--ranks 12 --ppn 4 --placement cyclic";
      const nlohmann::json row = nlohmann::json::parse(
          collsim(fmt::format("run --engine flow --format json --collective {} --sizes {} {}", collective, size, flags))
              .output)["rows"][0];
      const nlohmann::json profile = profile_of(flags, {"behave", collective, size});
      EXPECT_NEAR(profile["simulated_us"].get<double>() / row["t_max_us"].get<double>(), is_pair ? 2 : 1, 0.005)
          << collective << size;
      if (!is_pair) {
        EXPECT_EQ(profile["algorithms"][0]["algorithm"], row["algorithm"]);
      }
    }
  }
}

// Rank r sleeps for 100r us, and then waits for rank 3. On `ideal` the barrier's two rounds take 2 us.
TEST(Exec, WaitingCountsAsTimeInTheCall) {
  const nlohmann::json profile =
      profile_of("-n 4 --platform ideal --algorithm barrier=recursive-doubling", {"behave", "late", "100"});
  const nlohmann::json& barrier = profile["rows"][0];
  EXPECT_EQ(barrier["function"], "MPI_Barrier");
  EXPECT_EQ(barrier["algorithm"], "recursive-doubling");
  EXPECT_EQ(barrier["calls"], 4);
  EXPECT_NEAR(barrier["t_min_us"], 2, 0.01);
  EXPECT_NEAR(barrier["t_max_us"], 302, 0.01);
  EXPECT_NEAR(profile["mpi_share"], 152.0 / 302, 1e-3);
}

TEST(Exec, RunsAsManyRanksAsItsLimitSays) {
  const nlohmann::json profile = profile_of("--ranks 8192", {"behave", "bcast", "4"});
  EXPECT_EQ(profile["rows"][0]["calls"], 8192);
}

TEST(Exec, ComputationCountsOnlyWhenAskedFor) {
  EXPECT_EQ(profile_of("-n 1", {"behave", "compute", "10000000"})["simulated_us"], 0);
  EXPECT_GT(profile_of("-n 1 --compute 1", {"behave", "compute", "10000000"})["simulated_us"], 100);
  EXPECT_NEAR(profile_of("-n 2", {"behave", "spin", "5"})["simulated_us"], 5e6, 1e4);
}

TEST(Exec, TheProgramGetsItsArgumentsAsTyped) {
  EXPECT_THAT(exec_with("-n 2", {"behave", "echo", "--help", "--cfg=x", "a b", "", "--", "$(id)\xff"}).output,
              testing::StartsWith("[--help]\n[--cfg=x]\n[a b]\n[]\n[--]\n[$(id)\xff]\n"));
}

TEST(Exec, AFailureIsNamedInOneLine) {
  for (const auto& [what, cause] :
       {std::pair("deadlock", "deadlock: rank 0 is at the end; rank 1 and 2 others are in MPI_Recv"),
        std::pair("mismatch", "where rank 0 called bcast of 8 B"),
        std::pair("abort", "rank 1 called MPI_Abort with code 9"), std::pair("exit", "rank 1 ended with status 7"),
        std::pair("crash", "rank 1 crashed"), std::pair("stranger", "MPI_ERR_RANK")}) {
    const ProcessResult result = exec_with("-n 4", {"behave", what});
    EXPECT_EQ(result.status, 1) << what;
    EXPECT_THAT(result.errors, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(result.errors, '\n'), 1) << result.errors;
  }
}

TEST(Exec, RefusesWhatItCannotRun) {
  for (const auto& [flags, name, cause] :
       {std::tuple("", "nothing", "there is no program"), std::tuple("", "../bin/collsim", "must be built with smpicc"),
        std::tuple("-n 9000", "behave", "at most 8192 ranks"),
        std::tuple("--algorithm ring", "behave", "as in allreduce=ring")}) {
    const ProcessResult result = exec_with(flags, {name});
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_THAT(result.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace collsim::test
