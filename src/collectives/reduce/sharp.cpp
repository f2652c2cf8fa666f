// The switches add up the nodes' sums on the way to the root.

#include "collectives/common/sharp.hpp"

namespace collsim::algorithms::reduce_sharp {

Algorithm describe() { return sharp_algorithm(Collective::Reduce, "binomial"); }

}  // namespace collsim::algorithms::reduce_sharp
