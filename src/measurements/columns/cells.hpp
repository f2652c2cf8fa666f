#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/units.hpp"

namespace collsim {

using Cells = std::vector<std::string>;

/// Stands for any run of spaces and tabs.
inline constexpr char white_space = ' ';

/// A semicolon or a comma outside quotes if the header has one, otherwise white space.
[[nodiscard]] char delimiter_of(std::string_view header);
/// Trimmed cells without their quotes, and without empty ones at the end.
[[nodiscard]] Cells split_cells(std::string_view line, char delimiter);

[[nodiscard]] inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
/// Whether it is one of the list's words, which have a space between them.
[[nodiscard]] bool is_listed(std::string_view word, std::string_view list);
/// The same, whatever its case, hyphens and underscores.
[[nodiscard]] bool is_among(std::string_view word, std::string_view list);
/// The word after the first `label`; empty if there is none.
[[nodiscard]] std::string_view next_word(std::string_view label, const std::vector<std::string_view>& words);

/// A number, and the unit that may follow it in its cell.
[[nodiscard]] std::pair<std::string_view, std::string_view> number_and_unit(std::string_view cell);

/// Which mark a table has before its decimals.
enum class DecimalMark : std::uint8_t { Unknown, Point, Comma };

/// What a number shows of that. `1,234` and `1.234` show nothing.
[[nodiscard]] DecimalMark decimal_mark_of(std::string_view number);
/// A number with either decimal mark and any thousands separators. Where the number does not show which is which,
/// `mark` decides; if that is unknown, a point is decimal and a comma is refused.
[[nodiscard]] std::optional<double> read_decimal(std::string_view number, DecimalMark mark = DecimalMark::Unknown);
/// A whole number, perhaps with thousands separators or with `.00`. Refuses one whose digits a spreadsheet has cut off,
/// such as 1.05E+06.
[[nodiscard]] std::optional<std::int64_t> read_whole(std::string_view number);
/// Absent unless the number is a size within the limit.
[[nodiscard]] std::optional<Bytes> size_in_range(std::optional<std::int64_t> number);

/// Whether the cell is `Fail`, `Error` or the like, with any marks around it.
[[nodiscard]] bool is_word_for_failure(std::string_view cell);
/// Whether a cell such as `Pass`, `Fail`, `N/A` or a count of wrong elements reports wrong data; absent for other text.
[[nodiscard]] std::optional<bool> check_failed(std::string_view cell);

}  // namespace collsim
