#pragma once

#include "measurements/measurements.hpp"

namespace collsim {

/// Whether the benchmark of that name prints MB/s where others print a time.
[[nodiscard]] bool reports_bandwidth(std::string_view benchmark);

/// Gives each row that has only a bandwidth the time of one message. That time depends on the table's benchmark and
/// ranks, so call this again when either changes.
void derive_times(MeasuredTable& table);

}  // namespace collsim
