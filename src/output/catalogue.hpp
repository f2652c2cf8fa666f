#pragma once

#include <string>
#include <vector>

#include "output/sheet.hpp"

namespace collsim {

/// "platforms", "libraries", "scenarios", "algorithms".
[[nodiscard]] const std::vector<std::string>& catalogue_sections();
/// What collsim comes with: one of those sections, or with an empty name all of them.
void write_catalogue(std::ostream& out, const std::string& section, Format format);
/// The text of docs/algorithms.md.
void write_algorithm_page(std::ostream& out);

}  // namespace collsim
