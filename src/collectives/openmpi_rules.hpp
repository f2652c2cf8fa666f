#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "collectives/library.hpp"
#include "collectives/rule_table.hpp"

// The dynamic rules of Open MPI 4.1's "tuned" component. docs/libraries.md describes the file.
namespace collsim::openmpi {

/// The release whose files collsim reads, and writes unless it is told of another.
inline constexpr LibraryVersion usual_version{4, 1};

/// Its number in the file; absent if `tuned` has no algorithms for it.
[[nodiscard]] std::optional<int> id_of(Collective collective, LibraryVersion version);
/// Whether the release numbers the collectives as 1.x did, without reduce_scatter_block.
[[nodiscard]] inline bool has_old_ids(LibraryVersion version) { return version.major == 1; }
[[nodiscard]] SizeMeasure measure_of(Collective collective);

/// Whether the file starts like a rules file, and not like YAML.
[[nodiscard]] bool is_rules_file(const std::filesystem::path& file);
/// Throws InputError for all that Open MPI would drop or misread without a word.
[[nodiscard]] RuleTable read_rules(const std::filesystem::path& file);

/// The library that `base` becomes with these rules.
[[nodiscard]] Library with_rules(const Library& base, const RuleTable& table, const std::string& name);

}  // namespace collsim::openmpi
