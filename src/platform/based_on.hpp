#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>
#include "core/installation.hpp"
#include "core/setting.hpp"

namespace collsim {

/// A platform file in the current format, with all that it inherits filled in.
struct PlatformFile {
  Setting content;
  /// The keys that it has only from its base.
  std::set<std::string> inherited;
  /// Itself, then its base  and so on.
  std::vector<std::filesystem::path> files;
  /// The one of them that has the section `calibration`.
  std::filesystem::path calibrated_file;
  std::vector<std::string> notes;
};

/// The file of `based_on`, or else the typical platform of its link, gives the keys that it leaves out. Throws
/// InputError.
[[nodiscard]] PlatformFile read_platform_file(const std::filesystem::path& path, const Installation& installation);

/// A file of format 1 as one of format 2 with the same meaning. Nothing else knows format 1. Throws InputError.
[[nodiscard]] Setting upgrade(Setting file);

/// What to say about an upgraded file that leaves out effects which the typical platform has; empty if it has all.
[[nodiscard]] std::string note_on_upgrade(const Setting& file, const Setting& typical);

}  // namespace collsim
