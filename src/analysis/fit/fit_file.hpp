#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engines/hockney/hockney.hpp"

namespace collsim {

/// A saved fit, as YAML. docs/calibration.md gives the format.
[[nodiscard]] std::string fit_to_yaml(const std::vector<HockneyLine>& lines, const std::string& description);
/// Throws InputError.
[[nodiscard]] std::vector<HockneyLine> load_fit(const std::filesystem::path& file);

}  // namespace collsim
