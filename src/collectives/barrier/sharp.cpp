// The switches wait for one rank of each node, and then release them.

#include "collectives/common/sharp.hpp"

namespace collsim::algorithms::barrier_sharp {

Algorithm describe() { return sharp_algorithm(Collective::Barrier, "dissemination"); }

}  // namespace collsim::algorithms::barrier_sharp
