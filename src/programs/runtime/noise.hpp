#pragma once

#include <cstdint>

#include "collectives/steps.hpp"

namespace collsim {

/// One pause. `bits` are mixed ones.
[[nodiscard]] Seconds draw_pause(Seconds mean, std::uint64_t bits);

/// The same steps, with a pause before each send. Pauses are drawn from an exponential distribution of that mean.
[[nodiscard]] Steps with_noise(Steps steps, Seconds mean, std::uint64_t seed);

}  // namespace collsim
