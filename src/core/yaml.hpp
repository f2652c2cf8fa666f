#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "core/line_reader.hpp"
#include "core/setting.hpp"

namespace collsim {

// These throw InputError for text that is not YAML, for a repeated key, and past 64 MiB, 32 levels of nesting or
// 4 million values (aliases count each time that they are used).
[[nodiscard]] Setting load_yaml(const std::filesystem::path& path);
[[nodiscard]] Setting parse_yaml(const std::string& name, const std::string& text);
/// The document that starts at `line`, which `lines` has just given.
[[nodiscard]] Setting parse_rest_as_yaml(std::string_view line, LineReader& lines);
/// A value given with a flag: YAML if it opens with a bracket or a brace, otherwise plain text.
[[nodiscard]] Setting parse_flag_value(const std::string& flag, const std::string& text);

[[nodiscard]] std::string to_yaml(const Setting& setting);

/// For people to read: with a comment after the values of those dotted keys, and short maps in lists on one line.
[[nodiscard]] std::string to_commented_yaml(const Setting& setting, const std::map<std::string, std::string>& comments);

}  // namespace collsim
