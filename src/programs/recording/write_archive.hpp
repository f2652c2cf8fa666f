#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "core/parallel.hpp"

namespace collsim {

/// Of the files that `record` writes.
inline constexpr std::string_view archive_name = "recording";

/// How often the ranks together did each thing that a replay leaves out.
using Unrecorded = std::map<std::string, std::int64_t>;

/// As a sentence; empty if there are none.
[[nodiscard]] std::string describe(const Unrecorded& calls);

struct ArchiveSummary {
  int ranks = 0;
  std::int64_t calls = 0;
  Unrecorded unrecorded;
};

/// Turns the recorder's logs into an OTF2 archive in `folder`. Throws InputError if a rank's log is missing or has no
/// end.
[[nodiscard]] ArchiveSummary write_archive(const std::filesystem::path& logs, const std::filesystem::path& folder,
                                           const Monitor& monitor);

}  // namespace collsim
