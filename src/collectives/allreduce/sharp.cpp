// The switches add up the nodes' sums on the way up, and copy the result to each node on the way down.

#include "collectives/common/sharp.hpp"

namespace collsim::algorithms::allreduce_sharp {

Algorithm describe() { return sharp_algorithm(Collective::Allreduce, "recursive-doubling"); }

}  // namespace collsim::algorithms::allreduce_sharp
