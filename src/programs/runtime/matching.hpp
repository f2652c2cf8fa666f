#pragma once

#include "collectives/steps.hpp"
#include "platform/machine.hpp"

namespace collsim {

/// The same steps, with the time that the library searches among posted receives for each message's own. Messages of
/// different sources come in any order, so on average a search passes half of the other sources' receives in its list.
[[nodiscard]] Steps with_matching(Steps steps, const Machine& machine, Rank rank);

}  // namespace collsim
