#pragma once

#include "analysis/validate/validation.hpp"

// What is expected of GPUs that are not simulated. docs/diagnosis.md gives the formula.
namespace collsim {

/// Gives each row, which has its job, a time and a range.
void expect_published_times(const KnownGpu& gpu, ComparedTable& table);

}  // namespace collsim
