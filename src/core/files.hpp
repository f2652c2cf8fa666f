#pragma once

#include <filesystem>
#include <string_view>

namespace collsim {

/// The file that a write to `path` changes, at the end of any symbolic links. It need not exist. Throws InputError.
[[nodiscard]] std::filesystem::path target_of(const std::filesystem::path& path);
/// Writes the file so that a reader, or a crash, sees either the old content or all of the new. Throws InputError.
void replace_file(const std::filesystem::path& path, std::string_view content);
/// Throws the InputError that replace_file would, so that a long run does not end in one.
void require_writable(const std::filesystem::path& path);

}  // namespace collsim
