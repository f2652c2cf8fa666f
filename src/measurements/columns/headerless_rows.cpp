// ColumnReader's part for two columns with no header.

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "measurements/bandwidths.hpp"
#include "measurements/columns/column_reader.hpp"
#include "measurements/tidy_line.hpp"

namespace collsim {
namespace {

constexpr std::size_t most_headerless_rows = 1'000'000;
constexpr std::size_t longest_headerless_row = 200;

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

}  // namespace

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
