#pragma once

#include "platform/node/gpu_spec.hpp"
#include "programs/schedule/schedule.hpp"
#include "programs/training/training.hpp"

namespace collsim {

/// One step, in Megatron's order of ranks. Each pipeline stage is a role. Throws InputError.
[[nodiscard]] Schedule schedule_of_step(const Training& training, const GpuSpec& gpu);

}  // namespace collsim
