#include "measurements/columns/column_reader.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"
#include "measurements/measurements.hpp"
#include "platform/placement/placement.hpp"

namespace collsim {
namespace {

[[noreturn]] void refuse_result(std::string_view cell, Field field) {
  const std::string_view number = number_and_unit(cell).first;
  if (!read_decimal(number) && read_decimal(number, DecimalMark::Point))
    throw InputError("{} may have decimals or thousands; write it with a point, or without the comma", quote(cell));
  throw InputError("{} is not a {}", quote(cell), field == Field::Bandwidth ? "bandwidth" : "time");
}

bool is_missing(std::string_view cell) {
  return cell.empty() || cell == "-" || same_name(cell, "na") || same_name(cell, "n/a") || same_name(cell, "null");
}

int count_in(std::string_view cell) { return parse_count(std::to_string(read_whole(cell).value_or(0)), 1, max_ranks); }

}  // namespace

ColumnReader::Line ColumnReader::keep(std::string_view line, bool may_start_table) {
  Line kept{builder_.line_number(), std::string(line.substr(0, longest_row))};
  if (!may_start_table || !builder_.has_description()) return kept;
  MeasuredTable description = builder_.take_description();
  if (!description.benchmark.empty() || description.ranks)
    kept.description = std::make_shared<const MeasuredTable>(std::move(description));
  return kept;
}

bool ColumnReader::take(std::string_view line) {
  if (line.starts_with('#') || line.find_first_not_of("-=:~\t ,;\"") == std::string_view::npos) return false;
  if (is_open()) {
    const std::size_t column =
        std::ranges::find(header_, Field::Size, [](const Place& place) { return place.heading.field; })->column;
    const Cells cells = cells_of(line.substr(0, longest_row));
    const bool is_row = column < cells.size() && starts_with_digit(cells[column]) &&
                        std::ranges::count_if(cells, starts_with_digit) > 1;
    if (is_row) builder_.expect_no_header();
    rows_.push_back(keep(line, is_row));
    return is_row;
  }
  return take_headerless(line);
}

std::string_view ColumnReader::cell(const Cells& cells, Field field) const {
  const auto place = fields_.find(field);
  if (place == fields_.end() || place->second.column >= cells.size()) return {};
  return cells[place->second.column];
}

DecimalMark ColumnReader::decimal_mark() const {
  for (const Line& row : rows_) {
    const Cells cells = cells_of(row.text);
    for (const Field field : {Field::Time, Field::Min, Field::Max, Field::Mean, Field::Bandwidth}) {
      const DecimalMark mark = decimal_mark_of(number_and_unit(cell(cells, field)).first);
      if (mark != DecimalMark::Unknown) return mark;
    }
  }
  return DecimalMark::Unknown;
}

/// A time or a bandwidth. The cell's unit says which, or else the heading, or else the benchmark.
void ColumnReader::read_result(const Cells& cells, Field field, DecimalMark mark, Sample& row) {
  const std::string_view text = cell(cells, field);
  if (is_missing(text)) return;
  const auto [number, unit] = number_and_unit(text);
  const std::optional<double> value = read_decimal(number, mark);
  // Beside a time, a bandwidth is only an extra.
  if (!value && field == Field::Bandwidth && row.time()) return;
  if (!value || *value < 0 || *value > 1e15) refuse_result(text, field);

  const Heading& heading = fields_.at(field).heading;
  const bool has_no_unit = unit.empty() && heading.scale == 0;
  const bool has_no_heading = header_line_ == 0 || !heading.benchmark.empty();
  const bool is_usual_bandwidth =
      has_no_unit && has_no_heading &&
      reports_bandwidth(description_.benchmark.empty() ? users_benchmark_ : description_.benchmark);
  if (rate_unit(unit) || is_usual_bandwidth || (heading.field == Field::Bandwidth && unit.empty())) {
    if (has_no_unit && row.time()) return;
    assumed_megabytes_ = assumed_megabytes_ || (has_no_unit && !is_usual_bandwidth);
    row.bandwidth = Rate(*value * rate_unit(unit).value_or(has_no_unit ? 1e6 : heading.scale));
    return;
  }
  if (field == Field::Bandwidth) refuse_result(text, field);
  assumed_microseconds_ = assumed_microseconds_ || has_no_unit;
  const Seconds one = has_no_unit    ? microsecond
                      : unit.empty() ? Seconds(heading.scale)
                                     : parse_time("1" + std::string(unit));
  if (field == Field::Time || field == Field::Min) row.min = *value * one;
  if (field == Field::Time || field == Field::Max) row.max = *value * one;
  if (field == Field::Time || field == Field::Mean) row.mean = *value * one;
}

void ColumnReader::read_check(const Cells& cells, Sample& row) {
  const std::string_view check = cell(cells, Field::Check);
  const bool has_header = header_line_ != 0;
  if (!has_header && starts_with_digit(check)) throw InputError("it has 3 values, and no header to name them");
  if (check.empty() ? has_header && has_passes_ : has_header || has_passes_ || check_failed(check).has_value()) {
    builder_.read_check(row.line, check, row);
  } else if (!check.empty()) {
    builder_.warn(row.line, "text after the row was ignored: {}", quote(check));
  }
  // People have many names for a column of checks.
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const bool is_named = contains(header_, column, &Place::column);
    if (!is_named && is_word_for_failure(cells[column])) row.mark_wrong_data();
  }
}

Sample ColumnReader::read_sample(const Cells& cells, DecimalMark mark, std::int64_t line) {
  const bool ends_with_check =
      cells.size() == width_ + 1 && (is_word_for_failure(cells.back()) || same_name(cells.back(), "pass"));
  if (cells.size() > width_ && !ends_with_check)
    throw InputError("it has {} values where the header has {}", cells.size(), width_);
  for (const std::string_view label : {"total", "sum", "average", "mean"}) {
    if (!cells.empty() && same_name(cells.front(), label)) throw InputError("it is a summary of other rows");
  }
  Sample row{.line = line};
  const auto [number, unit] = number_and_unit(cell(cells, Field::Size));
  const double scale =
      unit.empty() ? std::max(1.0, fields_.at(Field::Size).heading.scale) : parse_size("1" + std::string(unit)).real();
  const double bytes = scale == 1 ? static_cast<double>(read_whole(number).value_or(-1))
                                  : scale * read_decimal(number, mark).value_or(-1);
  if (bytes < 0 || bytes > max_size.real())
    throw InputError("{} is not a size with all its digits", quote(cell(cells, Field::Size)));
  row.bytes = Bytes(std::llround(bytes));
  read_result(cells, Field::Time, mark, row);
  if (!row.time()) {
    for (const Field field : {Field::Min, Field::Max, Field::Mean}) read_result(cells, field, mark, row);
  }
  read_result(cells, Field::Bandwidth, mark, row);
  row.repetitions = read_whole(cell(cells, Field::Repetitions));
  const std::string_view status = cell(cells, Field::Status);
  row.status = find_status(status).value_or(Status::Ok);
  if (row.status == Status::WrongData || lower_case(status).starts_with("fail") || is_word_for_failure(status))
    row.mark_wrong_data();
  read_check(cells, row);
  if (!row.time() && !row.bandwidth && !row.has_defects && status.empty())
    throw InputError("it has no time or bandwidth");
  return row;
}

MeasuredTable ColumnReader::describe(const Cells& cells, std::int64_t line) const {
  const auto text = [&](Field field) {
    return is_missing(cell(cells, field)) ? std::string() : printable(cell(cells, field).substr(0, 200));
  };
  RunInfo run = *description_.run;
  run.finished = true;
  run.simulated = !text(Field::Engine).empty() && !fields_.contains(Field::Time);
  run.library = text(Field::Library);
  if (description_.tool == Tool::Osu || same_name(text(Field::Tool), "osu")) {
    run.method = Method::Osu;
    run.bytes_are_vector = true;
  }
  if (!text(Field::Method).empty()) run.method = parse_method(text(Field::Method));
  if (!text(Field::Ppn).empty()) run.ranks_per_node = count_in(text(Field::Ppn));
  if (!text(Field::SizeMeaning).empty()) run.bytes_are_vector = same_name(text(Field::SizeMeaning), "vector");
  MeasuredTable table{.file = file_,
                      .line = line,
                      .tool = fields_.contains(Field::Benchmark) ? Tool::Csv : Tool::Plain,
                      .run = std::make_shared<const RunInfo>(run),
                      .mode = text(Field::Mode),
                      .algorithm = text(Field::Algorithm),
                      .ranks = description_.ranks};
  if (same_name(text(Field::Tool), "nccl")) table.tool = Tool::Nccl;
  table.set_benchmark(fields_.contains(Field::Benchmark) ? text(Field::Benchmark) : description_.benchmark);
  if (!text(Field::Ranks).empty()) table.ranks = count_in(text(Field::Ranks));
  if (!text(Field::Groups).empty()) table.groups = count_in(text(Field::Groups));
  // Stored output of `read` may give osu_mbw_mr's pairs as groups of two ranks.
  if (table.collective() == Collective::OsuMultiBandwidth && table.ranks == 2)
    table.ranks = std::min(max_ranks, 2 * std::exchange(table.groups, 1));
  return table;
}

std::string ColumnReader::table_key(const Cells& cells) const {
  std::string key;
  for (const auto& [field, place] : fields_) {
    if (field >= Field::Benchmark && field != Field::Engine) key += lower_case(cell(cells, field)) + '\n';
  }
  return key;
}

void ColumnReader::read_rows(const std::string& benchmark) {
  choose_columns(benchmark);
  const DecimalMark mark = decimal_mark();
  has_passes_ = fields_.contains(Field::Check) && std::ranges::any_of(rows_, [this](const Line& line) {
                  return !check_failed(cell(cells_of(line.text), Field::Check)).value_or(true);
                });
  std::map<std::string, std::size_t> tables;
  std::vector<Line> unread;
  for (const Line& line : rows_) {
    if (line.description) {
      description_ = *line.description;
      tables.clear();
      unread.clear();
    }
    if (header_line_ == 0 && (line.description || line.unit))
      fields_.at(Field::Time).heading = line.unit.value_or(Heading{Field::Time});
    if (!benchmark.empty()) description_.benchmark = benchmark;
    const Cells cells = cells_of(line.text);
    try {
      const Sample row = read_sample(cells, mark, line.number);
      const std::string key = table_key(cells);
      if (!tables.contains(key)) into_.tables.push_back(describe(cells, line.number));
      into_.tables[tables.try_emplace(key, into_.tables.size() - 1).first->second].rows.push_back(row);
      for (const Line& stray : std::exchange(unread, {}))
        builder_.warn(stray.number, "a line inside a table is not a row, and was skipped: {}", quote(stray.text));
    } catch (const InputError& error) {
      if (starts_with_digit(cell(cells, Field::Size)) || cells.size() == width_) {
        builder_.warn(line.number, "a row could not be read, because {}: {}", error.what(), quote(line.text));
      } else {
        unread.push_back(line);
      }
    }
  }
}

void ColumnReader::end() {
  if (is_open() && header_line_ != 0) check_header();
  std::vector<std::string> benchmarks;
  for (const Place& place : header_) {
    if (place.heading.is_result() && !(place.heading.has_label && place.heading.benchmark.empty()))
      add_once(benchmarks, place.heading.benchmark);
  }
  if (benchmarks.empty() && is_open()) benchmarks.emplace_back();
  for (const Place& place : header_) {
    if (place.heading.has_label && !contains(benchmarks, place.heading.benchmark))
      builder_.warn(header_line_, "column {} names no benchmark where others do, and was skipped", place.column + 1);
  }
  assumed_microseconds_ = assumed_megabytes_ = false;
  const MeasuredTable description = description_;
  for (const std::string& benchmark : benchmarks) {
    description_ = description;
    read_rows(benchmark);
  }
  if (assumed_microseconds_)
    builder_.warn(
        rows_.front().number,
        "the times have no unit, and were taken as microseconds; a header such as 'bytes,time_ms' says otherwise");
  if (assumed_megabytes_)
    builder_.warn(rows_.front().number,
                  "the bandwidths have no unit, and were taken as MB/s; a header such as 'bytes,GB/s' says otherwise");
  rows_.clear();
  header_.clear();
}

}  // namespace collsim
