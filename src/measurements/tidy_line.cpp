#include "measurements/tidy_line.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace collsim {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view stream_tag = "<stdout>:";
constexpr std::string_view cell_separators = " \t,;";

/// The length of one label or quoting mark at the start of a line; 0 if there is none.
std::size_t prefix_length(std::string_view line) {
  if (line.starts_with('>')) return 1;
  if (line.starts_with("&gt;")) return 4;
  // Open MPI's --tag-output and --timestamp-output. What stands before the tag may be a time of day, but not a row.
  if (const std::size_t found = line.substr(0, 100).find(stream_tag); found != std::string_view::npos) {
    const bool follows_row = line.starts_with('#') || to_integer(line.substr(0, line.find_first_of(" \t")));
    if (!follows_row) return found + stream_tag.size();
  }
  // Hydra's "[0] " and srun's "0: ".
  const bool bracketed = line.starts_with('[');
  const std::size_t start = bracketed ? 1 : 0;
  const std::size_t end = line.find_first_not_of(decimal_digits, start);
  if (end == start || end == std::string_view::npos) return 0;
  if (bracketed) return line[end] == ']' ? end + 1 : 0;
  return line[end] == ':' && (end + 1 == line.size() || decimal_digits.find(line[end + 1]) == std::string_view::npos)
             ? end + 1
             : 0;
}

bool needs_rewriting(char letter) { return letter == '\\' || letter == '|' || letter == '`'; }

/// A launcher also labels output in the middle of a line, and so does a paste of two outputs side by side.
std::string without_inner_labels(std::string_view line, std::string_view label) {
  std::string rest;
  for (std::size_t found = line.find(label); found != std::string_view::npos; found = line.find(label)) {
    const std::string_view before = line.substr(0, found);
    rest += before.substr(0, label == stream_tag ? before.rfind('[') : found);
    // A comment is one rank's, and a tag may fall inside a word of it.
    if (!rest.starts_with('#')) rest += ' ';
    line.remove_prefix(found + label.size());
  }
  return rest + std::string(line);
}

struct NumberedLine {
  std::optional<std::int64_t> number;
  std::string_view rest;
};

NumberedLine split_number(std::string_view line, bool at_start) {
  line = trim(line);
  const std::size_t cut = at_start ? line.find_first_of(cell_separators) : line.find_last_of(cell_separators);
  if (cut == std::string_view::npos) return {to_integer(line), {}};
  if (at_start) return {to_integer(line.substr(0, cut)), line.substr(cut + 1)};
  return {to_integer(line.substr(cut + 1)), line.substr(0, cut)};
}

/// Whether the text is a line of IMB or OSU that has no number of its own at either end.
bool is_rule_title_or_header(std::string_view text) {
  const std::string_view bare = bare_text(text);
  return contains(text, "#") && (contains(text, "#---") || bare.starts_with("Benchmarking") ||
                                 bare.starts_with("OSU") || bare.starts_with("Size") || contains(bare, "#repetitions"));
}

}  // namespace

std::string_view tidy_line(std::string_view line, std::string& storage) {
  if (std::ranges::any_of(line, needs_rewriting)) {
    storage.clear();
    for (const char letter : line) {
      if (letter == '|') storage += '\t';
      if (!needs_rewriting(letter)) storage += letter;
    }
    line = storage;
  }
  line = trim(line);
  std::string label;
  while (const std::size_t length = prefix_length(line)) {
    if (line.starts_with('[') || line.substr(0, length).ends_with(':')) label = line.substr(0, length);
    line = trim(line.substr(length));
  }
  const bool has_tag = contains(line, stream_tag);
  const bool is_row = !line.empty() && contains(decimal_digits, line.substr(0, 1));
  if (!has_tag && (label.empty() || !is_row || !contains(line, label))) return line;
  storage = without_inner_labels(line, has_tag ? stream_tag : label);
  return trim(storage);
}

std::string_view bare_text(std::string_view line) {
  std::size_t start = line.find_first_not_of("#\"* \t,;-=");
  if (start == std::string_view::npos) return {};
  // The dash of an option or of a negative number belongs to it.
  if (start > 0 && line[start - 1] == '-' && !(line[start] >= 'A' && line[start] <= 'Z')) --start;
  return line.substr(start, line.find_last_not_of("\"* \t,;") + 1 - start);
}

std::string without_cell_marks(std::string_view text) {
  std::string words;
  for (const char letter : text) {
    const bool is_mark = letter == '"' || cell_separators.find(letter) != std::string_view::npos;
    if (!is_mark || !words.ends_with(' ')) words += is_mark ? ' ' : letter;
  }
  return words;
}

std::string_view LineNumbers::strip(std::string_view line) {
  if (trim(line).empty()) return line;
  if (last_) {
    // A sheet may hide or leave out an empty row or two.
    const NumberedLine next = split_number(line, at_start_);
    const bool counts_up = next.number && *next.number > *last_ && *next.number - 3 <= *last_;
    last_ = counts_up ? next.number : std::nullopt;
    if (counts_up) return next.rest;
  }
  if (!contains(line, "#")) return line;
  for (const bool at_start : {true, false}) {
    const NumberedLine first = split_number(line, at_start);
    if (!first.number || *first.number < 0 || !is_rule_title_or_header(first.rest)) continue;
    last_ = first.number;
    at_start_ = at_start;
    return first.rest;
  }
  return line;
}

}  // namespace collsim
