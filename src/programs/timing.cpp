#include "programs/timing.hpp"

#include <algorithm>

#include "core/lists.hpp"

namespace collsim {

Timing Clocks::per_call(int calls, int divisor) const {
  const double parts = static_cast<double>(calls) * divisor;
  const auto [least, most] = std::ranges::minmax(totals);
  const Seconds sum = sum_of(totals);
  const Seconds mean = std::clamp(sum / static_cast<double>(totals.size()), least, most) / parts;
  return {.min = least / parts,
          .max = most / parts,
          .mean = mean,
          .messages = (messages + calls / 2) / calls,
          .phases = {mean},
          .solver = solver};
}

Timing Timing::scaled(double factor) const {
  Timing timing = *this;
  for (Seconds* time : {&timing.min, &timing.max, &timing.mean}) *time = *time * factor;
  for (Seconds& time : timing.phases) time = time * factor;
  return timing;
}

}  // namespace collsim
