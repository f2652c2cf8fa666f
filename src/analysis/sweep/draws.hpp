#pragma once

#include "platform/machine.hpp"

namespace collsim {

/// With the stated platform they make nine samples, whose extremes span 80% on average.
inline constexpr int usual_draws = 8;
inline constexpr int most_draws = 1000;

/// One of `draws` platforms that the machine's might really be: with another seed, placement and values of the keys
/// that a calibration would fit. A draw changes every variant of a sweep by the same factors. With `keeps_placement`,
/// it does not scatter the job.
[[nodiscard]] Platform drawn_platform(const Machine& machine, int draw, int draws, bool keeps_placement);

}  // namespace collsim
