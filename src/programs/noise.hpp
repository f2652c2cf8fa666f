#pragma once

#include <cstdint>

#include "collectives/steps.hpp"

namespace collsim {

/// The same steps, with a pause before each send. Pauses are drawn from an exponential distribution of that mean.
[[nodiscard]] Steps with_noise(Steps steps, Seconds mean, std::uint64_t seed);

}  // namespace collsim
