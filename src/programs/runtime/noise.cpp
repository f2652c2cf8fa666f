#include "programs/runtime/noise.hpp"

#include <cmath>

#include "core/random.hpp"

namespace collsim {

Seconds draw_pause(Seconds mean, std::uint64_t bits) { return -std::log1p(-unit_interval(bits)) * mean; }

Steps with_noise(Steps steps, Seconds mean, std::uint64_t seed) {
  while (const Step* next = steps.next()) {
    if (next->sends() && next->medium == Medium::Transport) {
      seed = mix(seed, 0);
      co_yield step::compute(draw_pause(mean, seed));
    }
    if (next->kind == Step::Kind::Fork)
      *next->branch = with_noise(std::move(*next->branch), mean, mix(seed = mix(seed, 0), 1));
    co_yield *next;
  }
}

}  // namespace collsim
