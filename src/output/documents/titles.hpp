#pragma once

#include <string>

#include "programs/job.hpp"

namespace collsim {

/// "64 ranks, 16 per node"
[[nodiscard]] std::string layout_title(const Layout& layout);
/// The platform's name, and what was built of it.
[[nodiscard]] std::string machine_title(const Machine& machine);
/// "Bcast of 4 KiB on 64 ranks"
[[nodiscard]] std::string call_title(const Job& job);
/// "segment=8KiB:fanout=4"
[[nodiscard]] std::string default_settings(const Algorithm& algorithm);

}  // namespace collsim
