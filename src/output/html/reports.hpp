#pragma once

#include "collsim/results.hpp"
#include "output/html/page.hpp"

// The page of each command. It must not outlive the result.
namespace collsim::report {

[[nodiscard]] Page page_of(const RunResult& result);
[[nodiscard]] Page page_of(const ValidateResult& result);
[[nodiscard]] Page page_of(const LocateResult& result);
[[nodiscard]] Page page_of(const FitResult& result);
[[nodiscard]] Page page_of(const CalibrateResult& calibration);
[[nodiscard]] Page page_of(const SweepResult& result);

}  // namespace collsim::report
