#pragma once

#include "programs/workload/workload_file.hpp"

namespace collsim {

// Each throws InputError, naming the step.

void require_matching_waits(const WorkloadScript& script);
/// Between any two ranks, as many messages of each size must be received as are sent.
void require_matching_transfers(const WorkloadScript& script, int ranks);

}  // namespace collsim
