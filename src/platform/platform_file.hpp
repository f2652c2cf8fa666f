#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "platform/based_on.hpp"
#include "platform/platform.hpp"

// A platform as text. docs/platforms.md gives the format. Each function throws InputError, naming the place of a
// mistake.
namespace collsim {

inline constexpr std::string_view default_platform = "fdr-fat-tree";
inline constexpr int platform_format_version = 2;
/// Under `based_on`: a key that the file leaves out has its default, so that its effect is free.
inline constexpr std::string_view no_base = "none";

/// `KEY=VALUE`, as `--set` takes it.
[[nodiscard]] Override parse_override(const std::string& text);

/// The same, with one for each key of a section that is given as a map.
[[nodiscard]] std::vector<Override> key_by_key(const std::vector<Override>& overrides);
/// A map with their dotted keys, and the last value of each.
[[nodiscard]] Setting as_section(const std::vector<Override>& overrides);

void require_known_keys(const Setting& file);

[[nodiscard]] Platform read_platform(PlatformFile file, const std::vector<Override>& overrides,
                                     const Installation& installation);
/// By shipped name or file name.
[[nodiscard]] Platform load_platform(const std::string& name, const std::vector<Override>& overrides,
                                     const Installation& installation);
/// A file that needs no other: with the keys that were stated, and those that differ from their default. Reading it
/// gives the same platform.
[[nodiscard]] Setting to_setting(const Platform& platform);
/// Of all that a time depends on.
[[nodiscard]] std::string checksum_of(const Platform& platform);
[[nodiscard]] Platform with_overrides(const Platform& platform, const std::vector<Override>& overrides);

}  // namespace collsim
