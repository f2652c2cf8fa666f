#include <fcntl.h>

#include <atomic>
#include <latch>

#include "core/files.hpp"
#include "core/parallel.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

TEST(Files, ReplacingLeavesOnlyTheNewContent) {
  const Scratch scratch;
  const std::string file = scratch.write("result.csv", "old and longer");
  std::filesystem::create_symlink(file, scratch.path("link"));
  replace_file(scratch.path("link"), "new");
  EXPECT_EQ(file_text(file), "new");
  EXPECT_THAT(scratch.files(), ElementsAre("link", "result.csv"));
  EXPECT_THAT(input_error([&] { replace_file(scratch.path("missing/x"), ""); }), HasSubstr("cannot be written"));
}

TEST(Files, ALinkStaysAndItsTargetIsWrittenEvenIfThatIsNew) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("store"));
  std::filesystem::create_symlink("store/result", scratch.path("inner"));
  std::filesystem::create_symlink("inner", scratch.path("outer"));
  replace_file(scratch.path("outer"), "new");
  EXPECT_TRUE(std::filesystem::is_symlink(scratch.path("outer")));
  EXPECT_EQ(file_text(scratch.path("store/result")), "new");
  std::filesystem::create_symlink("loop", scratch.path("loop"));
  EXPECT_THAT(input_error([&] { replace_file(scratch.path("loop"), ""); }), HasSubstr("symbolic links"));
}

TEST(Files, AnOpenDescriptorKeepsWhatIsWrittenBeforeAndAfter) {
  const Scratch scratch;
  const std::string log = scratch.write("log", "");
  const Descriptor open_log(open(log.c_str(), O_WRONLY));
  ASSERT_TRUE(open_log.write_all("before\n"));
  replace_file(fmt::format("/dev/fd/{}", open_log.get()), "result\n");
  ASSERT_TRUE(open_log.write_all("after\n"));
  EXPECT_EQ(file_text(log), "before\nresult\nafter\n");
}

TEST(Process, ArgumentsAreNotInterpreted) {
  EXPECT_EQ(run_process({"printf", "%s", "$(id); *"}).output, "$(id); *");
  const std::string large(1 << 20, 'x');
  EXPECT_EQ(run_process({"cat"}, large).output, large);
  EXPECT_EQ(run_process({"false"}).status, 1);
}

TEST(Workers, RunEveryTaskOnceAndPassOnAFailure) {
  std::atomic<int> sum = 0;
  std::vector<Task> tasks;
  for (int number = 1; number <= 100; ++number)
    tasks.push_back({.run = [&sum, number](const Monitor& /*monitor*/) { sum += number; }});
  Workers{4}.run(tasks);
  EXPECT_EQ(sum, 5050);
  tasks.push_back({.run = [](const Monitor& /*monitor*/) { throw InputError("no"); }});
  EXPECT_EQ(input_error([&] { Workers{4}.run(tasks); }), "no");
}

TEST(Workers, GiveNoPaceWhileALargerTaskReportsNothing) {
  // The small task ends while the large one still runs. Its tenth of the work says nothing about the other's pace.
  std::latch has_started(1);
  std::latch was_reported(1);
  std::optional<double> share;
  const auto on_progress = [&](const Progress& progress) {
    if (progress.done != 1 || share) return;
    share = progress.share_of_work;
    was_reported.count_down();
  };
  const auto large = [&](const Monitor& /*monitor*/) {
    has_started.count_down();
    was_reported.wait();
  };
  Workers{.jobs = 2, .on_progress = on_progress}.run(
      {{.work = 9, .run = large}, {.work = 1, .run = [&](const Monitor& /*monitor*/) { has_started.wait(); }}});
  EXPECT_EQ(share, 0);
}

}  // namespace
}  // namespace collsim::test
