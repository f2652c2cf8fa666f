// ColumnReader's part that finds what each column holds.

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "measurements/columns/column_reader.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

std::string_view first_word(std::string_view line) {
  const std::string_view text = bare_text(line);
  return text.substr(0, text.find_first_of(" \t,;\""));
}

/// The first column is the size if it may be, and no other is.
std::optional<Heading> vague_size(const Cells& headings) {
  const auto is_size = [](const std::string& text) {
    return read_heading(text).value_or(Heading{Field::Time}).field == Field::Size;
  };
  const std::optional<Heading> first = headings.empty() ? std::nullopt : read_vague_size(headings.front());
  return first && std::ranges::none_of(headings, is_size) ? first : std::nullopt;
}

/// A quick test that spares most lines the reading of their cells.
bool may_be_header(std::string_view line) {
  const std::string lower = lower_case(line);
  return contains(lower, "size") || contains(lower, "bytes") || contains(lower, "length") ||
         (line.size() < 24 && (contains(lower, "t") || contains(lower, "/s"))) || read_vague_size(first_word(line));
}

}  // namespace

bool ColumnReader::read_header(std::string_view line) {
  if (line.size() > longest_row || !may_be_header(line)) return false;
  const char marked = delimiter_of(line);
  const char delimiter = marked == white_space && contains(line, "\t") && !contains(line, "\t\t") ? '\t' : marked;
  const Cells headings = cells_with_units(line, delimiter);
  const std::optional<Heading> vague = vague_size(headings);
  std::vector<Place> header;
  std::size_t unknown = 0;
  // One letter for each size and each result, in their order.
  std::string layout;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::optional<Heading> heading = column == 0 && vague ? vague : read_heading(headings[column]);
    // A sentence can have the words "size" and "time" in it too.
    if (!heading && ++unknown > (delimiter == white_space ? 1 : 40)) return false;
    if (!heading) continue;
    header.push_back({column, *heading});
    const char letter = heading->field == Field::Size ? 's' : 'r';
    if ((letter == 's' || heading->is_result()) && !layout.ends_with(letter)) layout += letter;
  }
  if (layout.size() < 2) return false;
  if (layout.size() >= 4 && unknown == 0) builder_.refuse_side_by_side(builder_.line_number());

  end();
  description_ = builder_.take_description();
  header_ = std::move(header);
  header_line_ = builder_.line_number();
  width_ = headings.size();
  header_text_ = line;
  assumed_bytes_ = vague && vague->scale == 0;
  delimiter_ = delimiter;
  return true;
}

/// Between spaces, a word that is not understood may be part of its neighbour's heading, as in `BW peak[Gb/sec]`. Only
/// the rows show that.
void ColumnReader::check_header() {
  bool has_loose_word = false;
  bool may_be_shifted = false;
  for (std::size_t nth = 0; nth < header_.size(); ++nth) {
    has_loose_word = has_loose_word || header_[nth].column != nth || header_[nth].heading.has_label;
    may_be_shifted = may_be_shifted || (has_loose_word && header_[nth].heading.is_result());
  }
  if (delimiter_ == white_space && may_be_shifted) {
    std::int64_t excess_of_short_rows = 0;
    for (const Line& row : rows_) {
      const Cells cells = cells_of(row.text);
      if (std::ranges::count_if(cells, starts_with_digit) > 1) excess_of_short_rows += cells.size() < width_ ? 1 : -1;
    }
    if (excess_of_short_rows > 0)
      throw InputError(
          "{}:{}: the header {} has more words than its rows have values, so its columns cannot be told apart; keep "
          "a size and one result, under a header such as 'bytes Gb/s'",
          file_, header_line_, quote(header_text_));
  }
  if (assumed_bytes_ && !rows_.empty())
    builder_.warn(header_line_, "the column {} was taken as sizes in bytes", quote(first_word(header_text_)));
}

/// Takes the columns that are that benchmark's, and those that all share.
void ColumnReader::choose_columns(const std::string& benchmark) {
  const bool has_plain_result = std::ranges::any_of(header_, [&](const Place& place) {
    return place.heading.benchmark == benchmark && place.heading.is_result() && !place.heading.has_label;
  });
  fields_.clear();
  for (const Place& place : header_) {
    const Heading& heading = place.heading;
    const bool is_shared = heading.field < Field::Time || heading.field > Field::Bandwidth;
    if (!is_shared && (heading.benchmark != benchmark || (heading.has_label && has_plain_result))) continue;
    const auto [first, is_new] = fields_.try_emplace(heading.field, place);
    if (is_new || is_shared || rows_.empty()) continue;
    const std::string twins = fmt::format("columns {} and {} both hold {}", first->second.column + 1, place.column + 1,
                                          heading.field == Field::Bandwidth ? "bandwidths" : "times");
    if (heading.has_label)
      throw InputError("{}:{}: {}, and no benchmark's name tells them apart; keep one of them", file_, header_line_,
                       twins);
    builder_.warn(header_line_, "{}; only the first was read", twins);
  }
}

}  // namespace collsim
