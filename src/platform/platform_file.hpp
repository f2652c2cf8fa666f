#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/platform.hpp"

// A platform as text. docs/platforms.md gives the format. Each function throws InputError, naming the place of a
// mistake.
namespace collsim {

inline constexpr std::string_view default_platform = "fdr-fat-tree";
inline constexpr int platform_format_version = 1;

/// `KEY=VALUE`, as `--set` takes it.
[[nodiscard]] Override parse_override(const std::string& text);

/// The same, with one for each key of a section that is given as a map.
[[nodiscard]] std::vector<Override> key_by_key(const std::vector<Override>& overrides);
/// A map with their dotted keys, and the last value of each.
[[nodiscard]] Setting as_section(const std::vector<Override>& overrides);

[[nodiscard]] Platform read_platform(Setting file, const std::vector<Override>& overrides = {});
/// By shipped name or file name.
[[nodiscard]] Platform load_platform(const std::string& name, const std::vector<Override>& overrides,
                                     const Installation& installation);
/// With the keys that were stated, and those that differ from their default. Reading it gives the same platform.
[[nodiscard]] Setting to_setting(const Platform& platform);
[[nodiscard]] Platform with_overrides(const Platform& platform, const std::vector<Override>& overrides);

/// As `load_platform`, for a file that has been read already.
[[nodiscard]] Platform platform_of_file(const std::filesystem::path& file, const Setting& content,
                                        const std::vector<Override>& overrides, const Installation& installation);

}  // namespace collsim
