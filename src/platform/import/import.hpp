#pragma once

#include <optional>
#include <string>
#include <vector>

#include "platform/platform.hpp"

namespace collsim {

struct ImportedPlatform {
  Platform platform;
  /// What had to be assumed or left out, and cables that run slower than most.
  std::vector<std::string> notes;
};

/// `start` with the fabric of a file from ibnetdiscover or of Slurm's topology.conf, and with OpenSM's forwarding
/// tables if given. Throws InputError.
[[nodiscard]] ImportedPlatform import_fabric(const Platform& start, const std::string& file,
                                             const std::optional<std::string>& tables_file);

}  // namespace collsim
