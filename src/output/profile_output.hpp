#pragma once

#include <ostream>

#include "engines/smpi/executable.hpp"
#include "output/sheet.hpp"

namespace collsim {

void write_profile(std::ostream& out, const ProgramRun& run, const Profile& profile, Format format);
/// What was and was not simulated. The table and JSON include these.
[[nodiscard]] std::vector<std::string> profile_notes(const ProgramRun& run, const Profile& profile);

}  // namespace collsim
