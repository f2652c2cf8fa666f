#pragma once

#include <cstdint>

#include "collectives/steps.hpp"
#include "platform/machine.hpp"

namespace collsim {

/// One pause of noise, from an exponential distribution of that mean. `bits` are mixed ones.
[[nodiscard]] Seconds draw_pause(Seconds mean, std::uint64_t bits);

/// A rank's steps with the platform's matching, noise and rule for sending. `draw` tells apart several uses on one
/// rank.
[[nodiscard]] Steps on_platform(Steps steps, const Machine& machine, Rank rank, std::uint64_t draw);

}  // namespace collsim
