#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <thread>

#include "core/text.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// Polls for up to a minute.
bool comes_true(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 6000 && !condition(); ++attempt)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

TEST(Interrupt, LeavesNoChildAndNoFile) {
  const Scratch scratch;
  const std::string result = scratch.write("result.txt", "earlier");
  std::vector<std::string> words{std::string(COLLSIM_BUILD) + "/bin/collsim",
                                 "run",
                                 "--collective=allgather",
                                 "--algorithm=ring",
                                 "--ranks=2048",
                                 "--sizes=64KiB",
                                 "--engine=smpi",
                                 "--exact",
                                 "--output=" + result};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  // A shell that starts tests in the background has them ignore SIGINT, and children would inherit that.
  std::signal(SIGINT, SIG_DFL);
  pid_t parent = 0;
  ASSERT_EQ(posix_spawn(&parent, arguments[0], nullptr, nullptr, arguments.data(), environ), 0);
  std::string child;
  const bool started = comes_true([&] {
    child = trim(run_process({"pgrep", "-P", std::to_string(parent)}).output);
    return !child.empty() && contains(file_text("/proc/" + child + "/maps"), "smpi-runner");
  });
  kill(parent, SIGINT);
  waitpid(parent, nullptr, 0);
  ASSERT_TRUE(started);
  // An ended process has no memory map, also while it waits to be reaped.
  std::this_thread::sleep_for(std::chrono::seconds(2));
  EXPECT_EQ(file_text("/proc/" + child + "/maps"), "");
  EXPECT_THAT(scratch.files(), ElementsAre("result.txt"));
  EXPECT_EQ(file_text(result), "earlier");
}

#ifdef COLLSIM_HAS_MPI
ProcessResult natively(const std::string& arguments) {
  std::vector<std::string> command{std::string(COLLSIM_SOURCE) + "/validation/openmpi/mpirun-local",
                                   "--mca",
                                   "pml",
                                   "ob1",
                                   "-np",
                                   "5",
                                   std::string(COLLSIM_BUILD) + "/bin/collsim-mpi"};
  for (const std::string_view word : split_words(arguments)) command.emplace_back(word);
  return run_process(command);
}

TEST(Native, PrintsTablesThatCollsimReads) {
  const ProcessResult result =
      natively("--collective allgather,allreduce --algorithm ring --sizes 40,64KiB --iterations 3");
  ASSERT_EQ(result.status, 0) << result.errors;
  const Measurements read = read_text(result.output);
  ASSERT_EQ(read.tables.size(), 2);
  EXPECT_EQ(read.tables[1].title(), "Allreduce at 5 ranks");
  EXPECT_EQ(read.tables[1].algorithm, "ring");
  EXPECT_EQ(read.tables[1].run->ranks_per_node, 5);
  EXPECT_FALSE(read.tables[1].run->simulated);
  ASSERT_EQ(read.tables[1].rows.size(), 2);
  EXPECT_GT(in_us(read.tables[1].rows[1].min), 0);
}

TEST(Native, RunsEveryCollectiveWithARotatingRoot) {
  std::vector<std::string> names;
  for (const CollectiveTraits& kind : all_collectives()) names.emplace_back(kind.name);
  const ProcessResult result = natively("--sizes 20KiB --iterations 7 --method imb3 --collective " + join(names, ","));
  ASSERT_EQ(result.status, 0) << result.errors;
  EXPECT_EQ(read_text(result.output).tables.size(), names.size());
}

TEST(Native, ReportsBadInputOnce) {
  const ProcessResult result = natively("--collective allgather --algorithm rign");
  EXPECT_EQ(result.status, 2);
  EXPECT_EQ(result.errors.find("Did you mean 'ring'?"), result.errors.rfind("Did you mean"));
  EXPECT_THAT(result.errors, HasSubstr("Did you mean 'ring'?"));
}
#endif

}  // namespace
}  // namespace collsim::test
