#pragma once

namespace collsim {

/// Raise it with every change that moves a simulated time. Sweeps then simulate their stored runs again, and
/// calibrations learn their corrections anew. tests/engines/fixed_jobs_test.cpp fails until it is raised.
inline constexpr int model_version = 3;

}  // namespace collsim
