#pragma once

#include "collectives/steps.hpp"

namespace collsim {

/// The same steps under Hockney's rule: sends wait their turn in one queue and receives in another, and the two queues
/// move independently.
[[nodiscard]] Steps one_at_a_time(Steps steps);

}  // namespace collsim
