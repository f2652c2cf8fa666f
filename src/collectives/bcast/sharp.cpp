// The switches copy the message to one rank of each node.

#include "collectives/common/sharp.hpp"

namespace collsim::algorithms::bcast_sharp {

Algorithm describe() { return sharp_algorithm(Collective::Bcast, "binomial"); }

}  // namespace collsim::algorithms::bcast_sharp
