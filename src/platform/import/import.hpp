#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "platform/platform.hpp"

namespace collsim {

struct ImportedPlatform {
  Platform platform;
  /// What had to be assumed or left out, and cables that run slower than most.
  std::vector<std::string> notes;
  /// Those that the imported file includes.
  std::vector<std::filesystem::path> files;
};

/// `start` with the fabric of a file from ibnetdiscover, iblinkinfo or Slurm, and with OpenSM's forwarding
/// tables if given. Throws InputError.
[[nodiscard]] ImportedPlatform import_fabric(const Platform& start, const std::string& file,
                                             const std::optional<std::string>& tables_file);

}  // namespace collsim
