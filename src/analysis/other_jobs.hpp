#pragma once

#include <vector>
#include "platform/placement/layout.hpp"
#include "platform/platform.hpp"

namespace collsim {

/// The key `other_jobs` of a scenario, whose workloads are written out. docs/scenarios.md gives the format. Throws
/// InputError.
[[nodiscard]] std::vector<OtherJob> read_other_jobs(const Setting& list, const Platform& platform,
                                                    int usual_ranks_per_node);

}  // namespace collsim
