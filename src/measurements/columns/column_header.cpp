// ColumnReader's part that finds what each column holds, with a header or without one.

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "measurements/columns/column_reader.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_headerless_rows = 1'000'000;
constexpr std::size_t longest_headerless_row = 200;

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

/// Whether the line starts with two numbers, as a row does and a date or a sentence does not.
bool starts_with_two_numbers(std::string_view line) {
  const Cells cells = cells_with_units(without_cell_marks(line), white_space);
  const auto is_number = [](std::string_view cell) {
    return starts_with_digit(cell) && read_decimal(number_and_unit(cell).first);
  };
  return cells.size() >= 2 && is_number(cells[0]) && is_number(cells[1]);
}

/// Whether a row of numbers has its size again where a second table would start.
bool repeats_size(const Cells& cells) {
  return cells.size() >= 4 && std::ranges::all_of(cells, starts_with_digit) &&
         std::find(cells.begin() + 2, cells.end() - 1, cells.front()) != cells.end() - 1;
}

/// Whether the "times" rise steeply over small sizes and level off over large ones, as only bandwidths do.
bool is_shaped_like_bandwidth(const MeasuredTable& table) {
  const Sample& last = table.rows.back();
  const auto first = std::ranges::find_if(table.rows, [](const Sample& row) { return row.bytes > no_bytes; });
  const auto smaller = std::find_if(table.rows.rbegin(), table.rows.rend(),
                                    [&](const Sample& row) { return row.bytes <= last.bytes / 16; });
  if (last.bytes < MiB || first == table.rows.end() || smaller == table.rows.rend()) return false;
  const auto value = [](const Sample& row) { return row.mean.value_or(Seconds(0)); };
  return value(*smaller) > 5.0 * value(*first) && value(last) < 1.5 * value(*smaller);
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

bool ColumnReader::take_headerless(std::string_view line) {
  if (!starts_with_digit(line.substr(line.starts_with('"') ? 1 : 0)) || line.size() > longest_headerless_row)
    return false;
  const bool is_row = starts_with_two_numbers(line);
  if (headerless_.size() > most_headerless_rows) return is_row;
  if (is_row && !unread_header_ && looks_like_header(builder_.caption(), line))
    unread_header_ = Line{builder_.caption_line(), builder_.caption()};
  const std::optional<Heading> unit = is_row ? unit_in_text(builder_.caption()) : std::nullopt;
  headerless_.push_back(keep(line, is_row));
  headerless_.back().unit = unit;
  return is_row;
}

void ColumnReader::end_headerless_rows(bool has_other_tables) {
  if (has_other_tables) {
    std::erase_if(headerless_, [](const Line& line) { return !starts_with_two_numbers(line.text); });
    if (unread_header_) {
      builder_.warn(unread_header_->number, "the header {} was not understood, so its rows were skipped",
                    quote(unread_header_->text));
    }
    if (headerless_.size() > 2)
      builder_.warn(headerless_.front().number,
                    "{} rows of numbers with no header were skipped; add one, such as 'bytes,time_us'",
                    headerless_.size());
    return;
  }
  if (headerless_.size() > most_headerless_rows)
    throw InputError("{}: more than {} rows without a header; add one, such as 'bytes,time_us'", file_,
                     most_headerless_rows);
  // The delimiter is the one under which most lines have two numbers; a comma comes last, as it may be a decimal mark.
  std::size_t most = 1;
  char best = '\0';
  std::vector<std::int64_t> doubled;
  for (const char candidate : {';', white_space, ','}) {
    delimiter_ = candidate;
    std::size_t pairs = 0;
    for (const Line& line : headerless_) {
      const Cells cells = cells_of(line.text);
      const bool has_check = cells.size() == 3 && !starts_with_digit(cells[2]) && check_failed(cells[2]);
      if ((cells.size() == 2 || has_check) && starts_with_digit(cells[1]) && !cells[0].ends_with(',')) ++pairs;
      if (repeats_size(cells)) doubled.push_back(line.number);
    }
    if (pairs > most) best = candidate;
    most = std::max(most, pairs);
  }
  if (doubled.size() > 1) builder_.refuse_side_by_side(doubled.front());
  if (unread_header_) builder_.refuse_header(unread_header_->number, unread_header_->text);
  if (best == '\0' || 2 * most <= headerless_.size()) return;
  delimiter_ = best;
  header_ = {{0, {Field::Size}}, {1, {Field::Time}}, {2, {Field::Check}}};
  header_line_ = 0;
  width_ = 3;
  description_ = {.run = std::make_shared<const RunInfo>()};
  rows_ = std::move(headerless_);
  const std::size_t first = into_.tables.size();
  end();
  for (const MeasuredTable& table : std::span(into_.tables).subspan(first)) {
    if (assumed_microseconds_ && is_shaped_like_bandwidth(table))
      throw InputError(
          "{}:{}: the second column levels off as the size grows, so it holds bandwidths rather than times. Name its "
          "unit in a header, such as 'bytes,MB/s', or give --benchmark osu_bw",
          file_, table.line);
  }
}

}  // namespace collsim
