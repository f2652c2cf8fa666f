#include "programs/noise.hpp"

#include <cmath>

#include "core/random.hpp"

namespace collsim {

Steps with_noise(Steps steps, Seconds mean, std::uint64_t seed) {
  while (const Step* next = steps.next()) {
    if (next->sends() && next->medium == Medium::Transport) {
      seed = mix(seed, 0);
      co_yield step::compute(-std::log1p(-unit_interval(seed)) * mean);
    }
    co_yield *next;
  }
}

}  // namespace collsim
