#pragma once

#include <functional>

#include "core/parallel.hpp"
#include "engines/flow/observer.hpp"
#include "programs/job.hpp"

namespace collsim {

/// Plays each rank's steps on the machine, by the rules that SMPI follows. Throws InternalError if ranks are left
/// waiting, if messages are left unmatched, or if a receive and its send differ in size. The monitor's steps
/// are the timed messages.
[[nodiscard]] Clocks play_on_flow(const Machine& machine, const std::function<Steps(int rank)>& program,
                                  const Monitor& monitor = {}, flow::Observer* observer = nullptr);
[[nodiscard]] Timing run_on_flow(const JobView& job, const Monitor& monitor = {});

void observe_on_flow(const JobView& job, flow::Observer& observer, const Monitor& monitor);

}  // namespace collsim
