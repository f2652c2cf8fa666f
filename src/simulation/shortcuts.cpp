#include "simulation/shortcuts.hpp"
#include "programs/schedule/scheduled_program.hpp"

#include <array>

namespace collsim {

std::string_view to_string(Shortcut shortcut) {
  return std::array{"crowded-links",      "symmetry",    "steady-state",  "thinned-shifts",
                    "sampled-iterations", "timed-calls", "merged-slices", "sample"}[index(shortcut)];
}

std::optional<Attempt> choose_attempt(const Job& job, const Work& work) {
  /// Fewer take flow about a hundredth of a second.
  constexpr double fewest_messages = 40'000;
  if (job.machine->platform().is_solved_exactly || work.is_sample || work.other_messages > 0 ||
      work.messages * work.calls < fewest_messages)
    return std::nullopt;
  if (schedule_of(*job.program) != nullptr) return by_timed_calls(job, work);
  if (job.program->gathers_calls()) return by_sampled_iterations(job, work);
  // Where ranks differ, the first turns fill a pipeline, and a send may meet its receive in any of them.
  if (job.program->ranks_differ()) return std::nullopt;
  std::optional<Attempt> best;
  for (const std::optional<Attempt>& attempt :
       {by_symmetry(job), by_steady_rounds(job, work), by_steady_turns(job, work), by_steady_segments(job, work),
        by_thinning(job, work)}) {
    if (attempt && (!best || attempt->share_played < best->share_played)) best = attempt;
  }
  return best;
}

}  // namespace collsim
