#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/lists.hpp"

namespace collsim {

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string upper_case(std::string_view text);
[[nodiscard]] bool contains(std::string_view text, std::string_view part);
/// The trimmed pieces between separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
/// The pieces between runs of spaces and tabs.
[[nodiscard]] std::vector<std::string_view> split_words(std::string_view text);
/// The same, where `key = value` is one word.
[[nodiscard]] std::vector<std::string> split_options(std::string_view text);
[[nodiscard]] std::string join(const std::vector<std::string>& pieces, std::string_view separator);
/// The first `most`, joined, and how many more there are.
[[nodiscard]] std::string first_few(std::vector<std::string> names, std::size_t most,
                                    std::string_view separator = ", ");
/// The text that `describe` gives for each item.
template <typename Items, typename Describe>
[[nodiscard]] std::vector<std::string> texts_of(const Items& items, Describe describe) {
  return mapped(items,
                [&](const typename Items::value_type& item) { return std::string(std::invoke(describe, item)); });
}

template <typename Items>
[[nodiscard]] std::vector<std::string> names_of(const Items& items) {
  return texts_of(items, &Items::value_type::name);
}

/// The value, if the whole text is one. Infinity and NaN are not numbers here.
[[nodiscard]] std::optional<std::int64_t> to_integer(std::string_view text);
[[nodiscard]] std::optional<double> to_real(std::string_view text);

/// Whether two names differ only in case, hyphens and underscores.
[[nodiscard]] bool same_name(std::string_view a, std::string_view b);
/// A user's text for a message: in quotes, shortened, and without control characters.
[[nodiscard]] std::string quote(std::string_view text);
/// The text with each control character replaced, so that it cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);
/// One word of a shell command, in quotes if it needs them.
[[nodiscard]] std::string shell_word(std::string_view text);
/// What to say after an unknown name: the nearest known one if any is near, and the list.
[[nodiscard]] std::string suggest(std::string_view name, const std::vector<std::string>& known);
/// The position of `name` among `known`. Throws InputError, calling it an unknown `what`.
std::size_t find_name(std::string_view name, const std::vector<std::string>& known, std::string_view what);
/// With a capital and a full stop.
[[nodiscard]] std::string as_sentence(std::string clause);
/// "1.23 million"
[[nodiscard]] std::string in_words(double count);
/// "1 rank", "2 ranks".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);

}  // namespace collsim
