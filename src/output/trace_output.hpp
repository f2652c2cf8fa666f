#pragma once

#include <ostream>

#include "analysis/explain/timeline.hpp"

namespace collsim {

/// In the Trace Event format: a process for each node, a thread for each rank, and an arrow for each message between
/// two ranks that are shown.
void write_trace(std::ostream& out, const Timeline& timeline, const CollectiveJob& job);

}  // namespace collsim
