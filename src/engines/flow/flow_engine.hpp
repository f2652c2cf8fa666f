#pragma once

#include <functional>

#include "engines/flow/observer.hpp"
#include "programs/job.hpp"

namespace collsim {

/// Plays each rank's steps on the machine, by the rules that SMPI follows. Throws InternalError if ranks are left
/// waiting, if messages are left unmatched, or if a receive and its send differ in size.
[[nodiscard]] Clocks play_on_flow(const Machine& machine, const std::function<Steps(int rank)>& program,
                                  flow::Observer* observer = nullptr);
[[nodiscard]] Timing run_on_flow(const JobView& job);

void observe_on_flow(const JobView& job, flow::Observer& observer);

}  // namespace collsim
