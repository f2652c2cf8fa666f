#pragma once

#include <ostream>

#include "collsim/results.hpp"

namespace collsim {

/// In the Trace Event format: a process for each node, a thread for each rank, and an arrow for each message between
/// two ranks that are shown. The run must have been asked for a trace.
void write_trace(std::ostream& out, const RunResult& result);

}  // namespace collsim
