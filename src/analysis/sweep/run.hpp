#pragma once

#include "analysis/sweep/plan.hpp"
#include "analysis/sweep/store.hpp"

namespace collsim {

/// Simulates one run and its draws, and finds its bottleneck. With `force`, also one that would take hours.
[[nodiscard]] RunRecord perform_run(const SweepPlan& plan, const SweepRun& run, bool force, const Monitor& monitor);

}  // namespace collsim
