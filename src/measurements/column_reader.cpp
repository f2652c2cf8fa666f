#include "measurements/column_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/quantity.hpp"
#include "core/text.hpp"

namespace collsim {
namespace {

using Field = ColumnReader::Field;

constexpr std::size_t most_headerless_rows = 1'000'000;
constexpr std::size_t longest_row = 4000;
constexpr std::size_t longest_column_name = 40;

/// A heading as lower-case words: "Message size (KiB)" gives message, size, kib.
std::vector<std::string> heading_words(std::string_view heading) {
  std::string spaced = lower_case(heading);
  std::ranges::replace_if(
      spaced, [](char letter) { return std::string_view("#*_-()[]/.").find(letter) != std::string_view::npos; }, ' ');
  const std::vector<std::string_view> words = split_words(spaced);
  return {words.begin(), words.end()};
}

/// The field that a heading names, and the scale of its unit.
std::optional<std::pair<Field, double>> read_heading(std::string_view heading) {
  using Unit = std::pair<std::string_view, double>;
  constexpr std::array<Unit, 22> units{
      {{"b", 1},        {"kib", 0x1p10},       {"mib", 0x1p20},        {"kb", 0x1p10},
       {"mb", 0x1p20},  {"byte", 1},           {"bytes", 1},           {"ns", 1e-9},
       {"nsec", 1e-9},  {"nanoseconds", 1e-9}, {"us", 1e-6},           {"usec", 1e-6},
       {"usecs", 1e-6}, {"\u00b5s", 1e-6},     {"\u03bcs", 1e-6},      {"microseconds", 1e-6},
       {"ms", 1e-3},    {"msec", 1e-3},        {"milliseconds", 1e-3}, {"s", 1},
       {"sec", 1},      {"seconds", 1}}};
  using Name = std::pair<std::string_view, Field>;
  constexpr std::array<Name, 37> names{{{"size", Field::Size},
                                        {"messagesize", Field::Size},
                                        {"msgsize", Field::Size},
                                        {"length", Field::Size},
                                        {"messagelength", Field::Size},
                                        {"m", Field::Size},
                                        {"n", Field::Size},
                                        {"message", Field::Size},
                                        {"t", Field::Time},
                                        {"time", Field::Time},
                                        {"latency", Field::Time},
                                        {"duration", Field::Time},
                                        {"measured", Field::Time},
                                        {"tmin", Field::Min},
                                        {"tmax", Field::Max},
                                        {"tavg", Field::Mean},
                                        {"avglatency", Field::Mean},
                                        {"avgtime", Field::Mean},
                                        {"minlatency", Field::Min},
                                        {"maxlatency", Field::Max},
                                        {"repetitions", Field::Repetitions},
                                        {"iterations", Field::Repetitions},
                                        {"status", Field::Status},
                                        {"benchmark", Field::Benchmark},
                                        {"collective", Field::Benchmark},
                                        {"ranks", Field::Ranks},
                                        {"processes", Field::Ranks},
                                        {"ppn", Field::Ppn},
                                        {"method", Field::Method},
                                        {"library", Field::Library},
                                        {"requested", Field::Algorithm},
                                        {"engine", Field::Engine},
                                        {"file", Field::Source},
                                        {"groups", Field::Groups},
                                        {"mode", Field::Mode},
                                        {"reducescattersize", Field::SizeMeaning},
                                        {"tool", Field::Tool}}};
  if (heading.size() > longest_column_name) return std::nullopt;
  std::vector<std::string> words = heading_words(heading);
  if (words.empty()) return std::nullopt;
  const auto unit = std::ranges::find(units, words.back(), &Unit::first);
  if (unit != units.end()) words.pop_back();
  if (!words.empty() && words.back() == "in") words.pop_back();
  const double scale = unit != units.end() ? unit->second : 0;
  if (words.empty() && unit != units.end())
    return std::pair(contains(unit->first, "b") ? Field::Size : Field::Time, scale);
  const auto name = std::ranges::find(names, join(words, ""), &Name::first);
  if (name == names.end()) return std::nullopt;
  return std::pair(name->second, scale);
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && ((text[0] >= '0' && text[0] <= '9') || text[0] == '.');
}

/// Splits at white space, but keeps a unit with its number and a heading's words together.
std::vector<std::string_view> spaced_cells(std::string_view line) {
  std::vector<std::string_view> cells;
  for (const std::string_view word : split_cells(line, white_space)) {
    const std::string_view last = cells.empty() ? "" : cells.back();
    const bool is_unit =
        word.starts_with('(') || word.starts_with('[') ||
        (starts_with_digit(last) && word.size() <= 5 && !starts_with_digit(word) && read_heading(word));
    const std::string before = lower_case(last.substr(0, 8));
    const bool is_qualifier = before == "#" || before == "message" || before == "msg" || before == "avg";
    if (!cells.empty() && (is_unit || is_qualifier)) {
      cells.back() = {last.begin(), word.end()};
    } else {
      cells.push_back(word);
    }
  }
  return cells;
}

/// A number, and the unit that may follow it in its cell.
std::pair<std::string_view, std::string_view> number_and_unit(std::string_view cell) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  return {cell.substr(0, end), trim(cell.substr(end))};
}

bool is_missing(std::string_view cell) {
  return cell.empty() || cell == "-" || same_name(cell, "na") || same_name(cell, "n/a") || same_name(cell, "null");
}

int count_in(std::string_view cell) { return parse_count(std::to_string(read_whole(cell).value_or(0)), 1, max_ranks); }

}  // namespace

std::vector<std::string_view> ColumnReader::cells_of(std::string_view line) const {
  return delimiter_ == white_space ? spaced_cells(line) : split_cells(line, delimiter_);
}

bool ColumnReader::read_header(std::string_view line) {
  if (line.size() > longest_row) return false;
  const std::string lower = lower_case(line);
  const bool may_be_header = contains(lower, "size") || contains(lower, "bytes") || contains(lower, "length") ||
                             (line.size() < 24 && contains(lower, "t"));
  if (!may_be_header) return false;
  const char marked = delimiter_of(line);
  const char delimiter = marked == white_space && contains(line, "\t") && !contains(line, "\t\t") ? '\t' : marked;
  const std::vector<std::string_view> headings =
      delimiter == white_space ? spaced_cells(line) : split_cells(line, delimiter);
  std::map<Field, Place> fields;
  std::size_t unknown = 0;
  for (std::size_t column = 0; column < headings.size(); ++column) {
    const std::optional<std::pair<Field, double>> heading = read_heading(headings[column]);
    if (heading) fields.try_emplace(heading->first, Place{column, heading->second});
    // A sentence can have the words "size" and "time" in it too.
    if (!heading && ++unknown > (delimiter == white_space ? 1 : 40)) return false;
  }
  if (!fields.contains(Field::Size) ||
      !(fields.contains(Field::Time) || fields.contains(Field::Max) || fields.contains(Field::Mean)))
    return false;

  end();
  builder_.end();
  fields_ = std::move(fields);
  width_ = headings.size();
  delimiter_ = delimiter;
  return true;
}

void ColumnReader::take(std::string_view line) {
  if (line.starts_with('#') || line.find_first_not_of("-=:~\t ,;\"") == std::string_view::npos) return;
  if (is_open()) {
    rows_.push_back({builder_.line_number(), std::string(line.substr(0, longest_row))});
  } else if (starts_with_digit(line.substr(line.starts_with('"') ? 1 : 0)) && line.size() < 80 &&
             headerless_.size() <= most_headerless_rows) {
    headerless_.push_back({builder_.line_number(), std::string(line)});
  }
}

std::string_view ColumnReader::cell(const std::vector<std::string_view>& cells, Field field) const {
  const auto place = fields_.find(field);
  return place != fields_.end() && place->second.column < cells.size() ? cells[place->second.column]
                                                                       : std::string_view();
}

DecimalMark ColumnReader::decimal_mark() const {
  for (const Line& row : rows_) {
    const std::vector<std::string_view> cells = cells_of(row.text);
    for (const Field field : {Field::Time, Field::Min, Field::Max, Field::Mean}) {
      const DecimalMark mark = decimal_mark_of(number_and_unit(cell(cells, field)).first);
      if (mark != DecimalMark::Unknown) return mark;
    }
  }
  return DecimalMark::Unknown;
}

std::optional<Seconds> ColumnReader::read_time(const std::vector<std::string_view>& cells, Field field,
                                               DecimalMark mark) {
  const std::string_view text = cell(cells, field);
  if (is_missing(text)) return std::nullopt;
  const auto [number, unit] = number_and_unit(text);
  const std::optional<double> value = read_decimal(number, mark);
  if (!value && read_decimal(number, DecimalMark::Point))
    throw InputError("{} may have decimals or thousands; write it with a point, or without the comma", quote(text));
  if (!value || *value < 0 || *value > 1e15) throw InputError("{} is not a time", quote(text));
  if (!unit.empty()) return *value * parse_time("1" + std::string(unit));
  const double scale = fields_.at(field).scale;
  assumed_unit_ = assumed_unit_ || scale == 0;
  return *value * (scale > 0 ? Seconds(scale) : microsecond);
}

Sample ColumnReader::read_sample(const std::vector<std::string_view>& cells, DecimalMark mark) {
  if (cells.size() > width_) throw InputError("it has {} values where the header has {}", cells.size(), width_);
  for (const std::string_view label : {"total", "sum", "average", "mean"}) {
    if (!cells.empty() && same_name(cells.front(), label)) throw InputError("it sums up other rows");
  }
  Sample row;
  const auto [number, unit] = number_and_unit(cell(cells, Field::Size));
  const double scale =
      unit.empty() ? std::max(1.0, fields_.at(Field::Size).scale) : parse_size("1" + std::string(unit)).real();
  const double bytes = scale == 1 ? static_cast<double>(read_whole(number).value_or(-1))
                                  : scale * read_decimal(number, mark).value_or(-1);
  if (bytes < 0 || bytes > max_size.real())
    throw InputError("{} is not a size with all its digits", quote(cell(cells, Field::Size)));
  row.bytes = Bytes(std::llround(bytes));
  const std::optional<Seconds> time = read_time(cells, Field::Time, mark);
  row.min = time ? time : read_time(cells, Field::Min, mark);
  row.max = time ? time : read_time(cells, Field::Max, mark);
  row.mean = time ? time : read_time(cells, Field::Mean, mark);
  row.repetitions = read_whole(cell(cells, Field::Repetitions));
  row.status = find_status(cell(cells, Field::Status)).value_or(Status::Ok);
  // Rows of `read` for a table of bandwidths have a status and no time.
  if (!row.time() && cell(cells, Field::Status).empty()) throw InputError("it has no time");
  return row;
}

MeasuredTable ColumnReader::describe(const std::vector<std::string_view>& cells, std::int64_t line) const {
  const auto text = [&](Field field) {
    return is_missing(cell(cells, field)) ? std::string() : printable(cell(cells, field).substr(0, 200));
  };
  RunInfo run{.finished = true,
              .simulated = !text(Field::Engine).empty() && !fields_.contains(Field::Time),
              .library = text(Field::Library)};
  if (!text(Field::Method).empty()) run.method = parse_method(text(Field::Method));
  if (!text(Field::Ppn).empty()) run.ranks_a_node = count_in(text(Field::Ppn));
  if (!text(Field::SizeMeaning).empty()) run.bytes_are_vector = same_name(text(Field::SizeMeaning), "vector");
  MeasuredTable table{.file = file_,
                      .line = line,
                      .tool = fields_.contains(Field::Benchmark) ? Tool::Csv : Tool::Plain,
                      .run = std::make_shared<const RunInfo>(run),
                      .benchmark = text(Field::Benchmark),
                      .mode = text(Field::Mode),
                      .algorithm = text(Field::Algorithm)};
  if (same_name(text(Field::Tool), "nccl")) table.tool = Tool::Nccl;
  if (const std::optional<Collective> known = find_collective(table.benchmark)) table.benchmark = traits(*known).title;
  if (!text(Field::Ranks).empty()) table.ranks = count_in(text(Field::Ranks));
  if (!text(Field::Groups).empty()) table.groups = count_in(text(Field::Groups));
  return table;
}

void ColumnReader::end() {
  const DecimalMark mark = decimal_mark();
  std::map<std::string, std::size_t> tables;
  assumed_unit_ = false;
  std::vector<Line> unread;
  for (const Line& line : rows_) {
    const std::vector<std::string_view> cells = cells_of(line.text);
    try {
      Sample row = read_sample(cells, mark);
      row.line = line.number;
      std::string key;
      for (int field = static_cast<int>(Field::Benchmark); field <= static_cast<int>(Field::Tool); ++field) {
        if (field != static_cast<int>(Field::Engine)) key += lower_case(cell(cells, static_cast<Field>(field))) + '\n';
      }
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
  if (assumed_unit_)
    builder_.warn(
        rows_.front().number,
        "the times have no unit, and were taken as microseconds; a header such as 'bytes,time_ms' says otherwise");
  rows_.clear();
  fields_.clear();
}

void ColumnReader::use_headerless_rows() {
  if (headerless_.size() > most_headerless_rows)
    throw InputError("{}: more than {} rows without a header; add one, such as 'bytes,time_us'", file_,
                     most_headerless_rows);
  // The delimiter is the one under which most lines have two numbers; a comma comes last, as it may be a decimal mark.
  std::size_t most = 1;
  char best = '\0';
  for (const char candidate : {';', white_space, ','}) {
    delimiter_ = candidate;
    const std::size_t pairs = std::ranges::count_if(headerless_, [this](const Line& line) {
      const std::vector<std::string_view> cells = cells_of(line.text);
      return cells.size() == 2 && starts_with_digit(cells[1]) && !cells[0].ends_with(',');
    });
    if (pairs > most) best = candidate;
    most = std::max(most, pairs);
  }
  if (best == '\0' || 2 * most <= headerless_.size()) return;
  delimiter_ = best;
  fields_ = {{Field::Size, {0, 0}}, {Field::Time, {1, 0}}};
  width_ = 2;
  rows_ = std::move(headerless_);
  end();
}

}  // namespace collsim
