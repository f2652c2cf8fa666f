#pragma once

#include <memory>

#include "simulation/simulate.hpp"

// A long call on GPUs is played with fewer and larger messages; see collectives/nccl. That gives the same time only if
// every hop between nodes is like every other. A slow one holds up fewer ranks than it would with every slice.
namespace collsim {

/// For a job that took that time with merged slices.
[[nodiscard]] bool merging_holds(const Job& job, const Timing& merged, const Monitor& monitor);

/// The same job without merging.
[[nodiscard]] PlannedJob with_every_slice(const Job& job);

}  // namespace collsim
