#pragma once

#include <cstdint>
#include <vector>

#include "core/parallel.hpp"
#include "simulation/simulate.hpp"

namespace collsim {

/// Which factor holds where calls with different ones are in flight together.
enum class Factor : std::uint8_t { Least, OfLongestCall, Most };

/// Of that phase, for the slowest rank, if the phases follow each other on all ranks.
[[nodiscard]] Seconds time_of_one_call(const Job& job, const std::vector<Phase>& phases, const Timing& timing,
                                       std::size_t nth);

/// Whether `with_scaled_calls` has to simulate the program again.
[[nodiscard]] bool is_scaled_by_simulation(const Program& program);

/// The job's times if all its calls took `factor` times as long, and its computation the same.
[[nodiscard]] Timing with_all_calls_scaled(Job job, bool approximate, double factor, const Monitor& monitor);
/// The job's times if the call of each phase took its factor times as long, and its computation the same.
[[nodiscard]] Timing with_scaled_calls(const Job& job, const Outcome& outcome, const std::vector<double>& factors,
                                       Factor rule, const Monitor& monitor);

}  // namespace collsim
