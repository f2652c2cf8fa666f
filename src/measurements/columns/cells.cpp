#include "measurements/columns/cells.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <csv.h>

#include <algorithm>
#include <cmath>

#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

Cells split_csv(std::string_view line, char delimiter) {
  struct Row {
    Cells cells;
    bool keeps_empty_cells;
  } row{.keeps_empty_cells = delimiter != white_space};
  row.cells.reserve(std::ranges::count(line, delimiter) + 1);
  // libcsv passes no text for an empty cell without quotes: between spaces, that is no cell.
  const auto add_cell = [](void* text, std::size_t size, void* data) {
    Row& into = *static_cast<Row*>(data);
    if (text != nullptr || into.keeps_empty_cells)
      into.cells.emplace_back(trim({static_cast<const char*>(text), size}));
  };
  csv_parser parser{};
  csv_init(&parser, CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
  csv_parse(&parser, line.data(), line.size(), add_cell, nullptr, &row);
  csv_fini(&parser, add_cell, nullptr, &row);
  csv_free(&parser);
  return std::move(row.cells);
}

/// Whether digits are in groups of three, after a first of one to three that does not start with 0.
bool is_grouped(std::string_view number, char separator) {
  const std::vector<std::string_view> groups = split(number, separator);
  const auto is_group = [&](const std::string_view& group) {
    const bool fits =
        &group == groups.data() ? !group.empty() && group.size() <= 3 && group[0] != '0' : group.size() == 3;
    return fits && std::ranges::all_of(group, is_digit);
  };
  return groups.size() > 1 && std::ranges::all_of(groups, is_group);
}

/// The digits before the decimal mark, without separators; absent if those are misplaced.
std::optional<std::string> ungrouped(std::string_view whole_part) {
  std::string digits(whole_part);
  for (const char separator : {',', '.', ' ', '\''}) {
    if (digits.find(separator) == std::string::npos) continue;
    if (!is_grouped(digits, separator)) return std::nullopt;
    std::erase(digits, separator);
  }
  return digits;
}

}  // namespace

char delimiter_of(std::string_view header) {
  bool quoted = false;
  char found = white_space;
  for (const char letter : header) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && letter == ';') return ';';
    if (!quoted && letter == ',') found = ',';
  }
  return found;
}

Cells split_cells(std::string_view line, char delimiter) {
  Cells cells;
  if (contains(line, "\"")) {
    std::string text(line);
    if (delimiter == white_space) std::ranges::replace(text, '\t', ' ');
    // ="12" is how a spreadsheet keeps a number as text.
    if (contains(text, "=")) absl::StrReplaceAll({{"=\"", "\""}}, &text);
    cells = split_csv(text, delimiter);
  } else {
    const std::vector<std::string_view> pieces = delimiter == white_space ? split_words(line) : split(line, delimiter);
    cells.assign(pieces.begin(), pieces.end());
  }
  // So is '12.
  for (std::string& cell : cells) {
    if (cell.starts_with('\'')) cell.erase(0, 1);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_listed(std::string_view word, std::string_view list) { return contains(split_words(list), word); }

bool is_among(std::string_view word, std::string_view list) {
  return std::ranges::any_of(split_words(list), [&](std::string_view entry) { return same_name(entry, word); });
}

std::string_view next_word(std::string_view label, const std::vector<std::string_view>& words) {
  const auto found = std::ranges::find(words, label);
  return words.end() - found > 1 ? found[1] : std::string_view();
}

std::pair<std::string_view, std::string_view> number_and_unit(std::string_view cell) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  return {cell.substr(0, end), trim(cell.substr(end))};
}

DecimalMark decimal_mark_of(std::string_view number) {
  const std::size_t last = number.find_last_of(".,");
  if (last == std::string_view::npos || !is_digit(number.front())) return DecimalMark::Unknown;
  const bool is_point = number[last] == '.';
  if (!is_grouped(number, number[last])) return is_point ? DecimalMark::Point : DecimalMark::Comma;
  if (number.find_first_of(".,") == last) return DecimalMark::Unknown;
  return is_point ? DecimalMark::Comma : DecimalMark::Point;
}

std::optional<double> read_decimal(std::string_view number, DecimalMark mark) {
  if (mark != DecimalMark::Comma) {
    if (const std::optional<double> plain = to_real(number)) return plain;
  }
  if (const DecimalMark shown = decimal_mark_of(number); shown != DecimalMark::Unknown) mark = shown;
  if (mark == DecimalMark::Unknown && contains(number, ",")) return std::nullopt;
  const std::size_t position = number.find(mark == DecimalMark::Comma ? ',' : '.');
  const std::optional<std::string> digits = ungrouped(number.substr(0, position));
  if (!digits) return std::nullopt;
  return to_real(position == std::string_view::npos ? *digits
                                                    : *digits + "." + std::string(number.substr(position + 1)));
}

std::optional<std::int64_t> read_whole(std::string_view number) {
  if (const std::optional<std::int64_t> plain = to_integer(number)) return plain;
  if (const std::optional<std::string> digits = ungrouped(number); digits && to_integer(*digits))
    return to_integer(*digits);
  const std::optional<double> value = read_decimal(number);
  if (!value || *value != std::floor(*value) || std::abs(*value) > 1e15) return std::nullopt;
  const std::int64_t whole = static_cast<std::int64_t>(*value);
  const std::int64_t digits_given = std::ranges::count_if(number.substr(0, number.find_first_of("eE")), is_digit);
  if (digits_given < std::ssize(std::to_string(whole))) return std::nullopt;
  return whole;
}

std::optional<Bytes> size_in_range(std::optional<std::int64_t> number) {
  return number && *number >= 0 && *number <= max_size.value() ? std::optional(Bytes(*number)) : std::nullopt;
}

bool is_word_for_failure(std::string_view cell) {
  std::string letters = lower_case(cell);
  std::erase_if(letters, [](char letter) { return !absl::ascii_isalnum(static_cast<unsigned char>(letter)); });
  return is_listed(letters, "fail failed failure error wrong mismatch incorrect");
}

std::optional<bool> check_failed(std::string_view cell) {
  std::string lower = lower_case(cell);
  std::erase_if(lower, [](char letter) { return contains("*_()[]", {&letter, 1}); });
  if (is_word_for_failure(cell) || lower.ends_with("nan") || lower == "inf") return true;
  if (is_listed(lower, "pass passed ok skipped n/a na -")) return false;
  const std::optional<double> count = read_decimal(cell, DecimalMark::Point);
  return count ? std::optional(*count != 0) : std::nullopt;
}

}  // namespace collsim
