#pragma once

#include "engines/smpi/protocol.hpp"

namespace collsim::smpi {

/// This rank's part in all trials of the request. Reductions go through MPI_Reduce_local; rank 0 holds the results
/// against the serial computation, and answers collsim.
void run_trials(const Request& request, int rank);

}  // namespace collsim::smpi
