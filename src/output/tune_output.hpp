#pragma once

#include <ostream>

#include "analysis/tune/tune.hpp"
#include "output/sheet.hpp"

namespace collsim {

/// `command` applies the exported file; it is empty if there is none.
void write_tuning(std::ostream& out, const TunedLibrary& tuned, Format format, const std::string& command);
/// What a user should know before applying it. The table and JSON include these.
[[nodiscard]] std::vector<std::string> tuning_notes(const TunedLibrary& tuned);

}  // namespace collsim
