// Each piece of work here would take minutes or hours, or never end, if the stop were ignored.

#include <sys/wait.h>

#include <stop_token>

#include "collsim/collsim.hpp"
#include "support/support.hpp"

namespace collsim::test {
namespace {

/// Stops the request from within its second report of progress, which comes once the work is under way.
template <typename Request>
void expect_cancelled(const Request& request) {
  std::stop_source source;
  int reports = 0;
  const auto stop_when_started = [&](const Progress& /*progress*/) {
    if (++reports == 2) source.request_stop();
  };
  EXPECT_THROW(
      static_cast<void>(run(request, {.jobs = 1, .on_progress = stop_when_started, .stop = source.get_token()})),
      Cancelled);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child process is left";
}

ScenarioRequest long_ring(const std::string& engine, int ranks) {
  return {.collectives = {"allgather"},
          .algorithms = {"ring"},
          .ranks = {ranks},
          .sizes = {KiB},
          .platform = {.exact = true},
          .simulation = {.engine = engine, .force = true}};
}

TEST(Cancellation, StopsOneFlowSimulation) { expect_cancelled(RunRequest{.scenario = long_ring("flow", 65536)}); }

TEST(Cancellation, KillsSmpi) { expect_cancelled(RunRequest{.scenario = long_ring("smpi", 8192)}); }

TEST(Cancellation, CanKeepTheFinishedRows) {
  ScenarioRequest scenario = long_ring("flow", 65536);
  scenario.ranks.push_back(8);
  std::stop_source source;
  const auto stop_after_one = [&](const Progress& progress) {
    if (progress.done > 0) source.request_stop();
  };
  const RunResult result = run(RunRequest{.scenario = scenario, .keeps_finished_rows = true},
                               {.jobs = 1, .on_progress = stop_after_one, .stop = source.get_token()});
  EXPECT_TRUE(result.was_stopped);
  ASSERT_EQ(result.study->rows.size(), 1);
  EXPECT_EQ(result.study->rows.front().prediction.timing.messages, 8 * 7);
}

TEST(Cancellation, StopsTuning) {
  ScenarioRequest scenario = long_ring("flow", 32768);
  scenario.algorithms.clear();
  scenario.sizes = {MiB};
  expect_cancelled(TuneRequest{.scenario = scenario});
}

TEST(Cancellation, StopsACalibration) {
  expect_cancelled(CalibrateRequest{.runs = {.measurements = {.files = {forum_file()}}, .ppn = 16}});
}

TEST(Cancellation, LeavesASweepWithItsFinishedRunsOnly) {
  const Scratch scratch;
  SweepRequest request{.scenario = long_ring("flow", 32768), .folder = scratch.path("out")};
  request.scenario.file = scratch.write("s.yaml", "sweep: {fabric.link: [FDR, EDR]}\n");
  expect_cancelled(request);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path("out/runs")));

  request.scenario.ranks = {8};
  EXPECT_EQ(run(request).rows.size(), 2);
}

TEST(Cancellation, ComesBeforeAnyWork) {
  std::stop_source source;
  source.request_stop();
  EXPECT_THROW(static_cast<void>(run(ListRequest(), {.stop = source.get_token()})), Cancelled);
}

}  // namespace
}  // namespace collsim::test
