#pragma once

#include "analysis/validate/validation.hpp"

// What is expected of GPUs that are not simulated. docs/diagnosis.md gives the formula.
namespace collsim {

/// How many NVLink domains the table's GPUs lie in: as the log says, or else as few as they can.
[[nodiscard]] int nvlink_domains(const KnownGpu& gpu, const ComparedTable& table);
/// The bus bandwidth of the largest sizes.
[[nodiscard]] Rate published_bus_rate(const KnownGpu& gpu, const Job& job, int domains);
/// Gives each row, which has its job, a time and a range.
void expect_published_times(const KnownGpu& gpu, ComparedTable& table);

}  // namespace collsim
