#pragma once

#include "engines/smpi/protocol.hpp"

namespace collsim::smpi {

/// This rank's part in all trials of the order. Reductions go through MPI_Reduce_local; rank 0 holds the results
/// against the serial computation, and answers collsim.
void run_trials(const Order& order, int rank);

}  // namespace collsim::smpi
