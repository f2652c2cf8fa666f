// The MPI program that SMPI runs on every rank.

#include <fmt/core.h>
#include <mpi.h>

#include <map>

#include "engines/smpi/background.hpp"
#include "engines/smpi/session.hpp"
#include "engines/smpi/timed_stage.hpp"

namespace collsim::smpi {
namespace {

class GatedStage final : public TimedStage {
 public:
  using TimedStage::TimedStage;

  void end_call() override { pass_call_gate(++calls_ended_); }
  [[nodiscard]] std::int64_t sent_in_background() const { return sent_in_background_; }
  void manage_calls(const Step& step) override {
    if (step.kind == Step::Kind::StartCall) {
      const std::shared_ptr<BackgroundCall>& call = started_[step.request] = std::make_shared<BackgroundCall>();
      call->steps = std::move(*step.branch);
      start_in_background(call, machine());
    } else if (step.kind == Step::Kind::WaitCall) {
      wait_until_ended(*started_.at(step.request));
      sent_in_background_ += std::exchange(started_.at(step.request)->messages, 0);
    } else {
      set_in_library(step.kind == Step::Kind::EnterLibrary);
    }
  }

 private:
  int calls_ended_ = 0;
  std::int64_t sent_in_background_ = 0;
  std::map<RequestId, std::shared_ptr<BackgroundCall>> started_;
};

void time_job(int rank) {
  static Clocks clocks{std::vector<Seconds>(all_jobs().timed_ranks())};
  static std::int64_t surplus = 0;
  GatedStage stage(all_jobs().machine(), Rank{rank}, eager_threshold());
  const Played played = play(all_jobs().steps(rank), stage);
  clocks.totals[rank] = played.clocked;
  for (std::size_t lap = 0; lap < played.laps.size(); ++lap) clocks.add_to_lap(lap, played.laps[lap]);
  clocks.messages += played.clocked_sends + stage.sent_in_background();
  surplus += played.surplus;
  meet(all_jobs().timed_ranks());
  clocks.solver.used_tolerance = has_batched_starts();
  if (surplus != 0) finish({fmt::format("{} messages were left unmatched", surplus)});
  finish({.timing = all_jobs().summarise(clocks)});
}

}  // namespace
}  // namespace collsim::smpi

[[gnu::visibility("default")]] int main(int argc, char** argv) {
  using namespace collsim::smpi;
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  try {
    if (order().trials.empty()) {
      time_job(rank);
    } else {
      run_trials(rank);
    }
  } catch (const std::exception& error) {
    finish({error.what()});
  }
  return MPI_Finalize();
}
