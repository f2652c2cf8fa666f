#include <map>

#include "analysis/sweep/shard.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

std::pair<std::size_t, std::size_t> share_with(const std::map<std::string, std::string>& variables) {
  const Shard shard = shard_of_launcher([&](const std::string& name) {
    return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
  });
  return {shard.number, shard.count};
}

TEST(Shard, ComesFromTheLauncher) {
  using testing::Pair;
  EXPECT_THAT(share_with({}), Pair(0, 1));
  EXPECT_THAT(share_with({{"PMI_RANK", "2"}, {"PMI_SIZE", "4"}}), Pair(2, 4));
  EXPECT_THAT(share_with({{"SLURM_PROCID", "2"}, {"SLURM_STEP_NUM_TASKS", "4"}}), Pair(2, 4));
  EXPECT_THAT(share_with({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "4"}}), Pair(0, 1))
      << "a batch script is one process";
  std::map<std::string, std::string> array{{"SLURM_ARRAY_TASK_ID", "5"},
                                           {"SLURM_ARRAY_TASK_MIN", "1"},
                                           {"SLURM_ARRAY_TASK_MAX", "7"},
                                           {"SLURM_ARRAY_TASK_STEP", "2"},
                                           {"SLURM_ARRAY_TASK_COUNT", "4"}};
  EXPECT_THAT(share_with(array), Pair(2, 4));
  array["SLURM_ARRAY_TASK_COUNT"] = "3";
  EXPECT_THAT(input_error([&] { share_with(array); }), HasSubstr("--shard"));
}

TEST(Shard, AShellThatALauncherStartedHasAllRuns) {
  using testing::Pair;
  std::map<std::string, std::string> shell{{"SLURM_PROCID", "0"},
                                           {"SLURM_STEP_NUM_TASKS", "4"},
                                           {"SLURM_PTY_PORT", "40001"},
                                           {"PMI_RANK", "0"},
                                           {"PMI_SIZE", "4"}};
  EXPECT_THAT(share_with(shell), Pair(0, 1));
  shell.insert({{"OMPI_COMM_WORLD_RANK", "0"}, {"OMPI_COMM_WORLD_SIZE", "2"}});
  EXPECT_THAT(share_with(shell), Pair(0, 2)) << "mpirun, typed into that shell";
}

}  // namespace
}  // namespace collsim::test
