#pragma once

#include "analysis/calibrate/calibrate.hpp"
#include "analysis/explain/explain.hpp"
#include "analysis/fit/fit.hpp"
#include "analysis/sweep/sweep.hpp"
#include "output/report/page.hpp"

// The page of each command.
namespace collsim::report {

[[nodiscard]] Page of_study(const Study& study, const std::vector<Explanation>& explanations);
[[nodiscard]] Page of_workloads(const WorkloadStudy& study);
[[nodiscard]] Page of_validation(const Validation& validation);
[[nodiscard]] Page of_fit(const Fit& fit);
[[nodiscard]] Page of_calibration(const CalibratedPlatform& result);
[[nodiscard]] Page of_sweep(const SweepPlan& plan, const std::vector<SweepRow>& rows);

}  // namespace collsim::report
