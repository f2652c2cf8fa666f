#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace collsim {

/// The file that a write to `path` changes, at the end of any symbolic links. It need not exist. Throws InputError.
[[nodiscard]] std::filesystem::path target_of(const std::filesystem::path& path);
/// Writes the file so that a reader, or a crash, sees either the old content or all of the new. Throws InputError.
void replace_file(const std::filesystem::path& path, std::string_view content);
/// Throws the InputError that replace_file would, so that a long run does not end in one.
void require_writable(const std::filesystem::path& path);

/// Where collsim is installed, for a program that is not part of it. Others find that from their own place.
void use_installation(const std::filesystem::path& prefix);

/// A helper program or module that belongs to the running collsim.
[[nodiscard]] std::filesystem::path helper_path(std::string_view name);

/// A folder of YAML files that come with collsim.
struct Shipped {
  std::string_view folder;
  std::string_view noun;

  [[nodiscard]] std::vector<std::string> names() const;
  /// The file of that shipped name, or else the user's own file, taken relative to `base`. Throws InputError.
  [[nodiscard]] std::filesystem::path find(const std::string& name, const std::filesystem::path& base = {}) const;
};

inline constexpr Shipped shipped_platforms{"platforms", "platform"};
inline constexpr Shipped shipped_libraries{"libraries", "library"};
inline constexpr Shipped shipped_scenarios{"scenarios", "scenario"};

}  // namespace collsim
