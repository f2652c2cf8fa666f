#pragma once

#include "collectives/choice.hpp"

namespace collsim {

/// A barrier, bcast, reduce or allreduce in the switches. One rank of each node sends its node's data up, the switches
/// combine it on the way, and the result comes down to all. The library chooses the parts inside the nodes.
[[nodiscard]] Algorithm sharp_algorithm(Collective collective, std::string_view fallback);

}  // namespace collsim
