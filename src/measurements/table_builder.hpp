#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/line_reader.hpp"
#include "measurements/caption.hpp"
#include "measurements/columns/cells.hpp"
#include "measurements/launch.hpp"
#include "measurements/measurements.hpp"

namespace collsim {

enum class Column : std::uint8_t {
  Group,
  Size,
  Repetitions,
  Min,
  Max,
  Mean,
  Time,
  Bandwidth,
  MessageRate,
  /// Pass or Fail, or how much was wrong.
  Defects,
  /// OSU's bytes on the wire, with a derived datatype.
  TransmitSize,
  /// Of a non-blocking benchmark, in percent.
  Overlap,
  OtherNumber,
  OtherText
};

/// A benchmark's message, outside its rows, that its check found wrong data.
struct WrongDataReport {
  std::int64_t line = 0;
  Tool tool{};
  /// As far as the message says.
  std::string benchmark;
  std::optional<Bytes> size;
};

/// What the readers of benchmark output share: the table being read, its rows, and the rule that no line inside a table
/// is passed over in silence.
class TableBuilder {
 public:
  TableBuilder(const LineReader& lines, Measurements& into)
      : lines_(lines), into_(into), first_table_(into.tables.size()) {}

  /// Ends the table being read, and starts the description of the next.
  MeasuredTable& begin(Tool tool, std::shared_ptr<const RunInfo> run = std::make_shared<const RunInfo>());
  /// The description that rows will be added to; null between tables.
  [[nodiscard]] MeasuredTable* table() { return table_ ? &*table_ : nullptr; }
  [[nodiscard]] bool is_reading(Tool tool) const { return table_ && table_->tool == tool; }
  /// Rows follow. If the table has some already, these make another, which keeps its description unless the columns or
  /// a caption say otherwise. Throws InputError for tables side by side.
  void set_columns(std::vector<Column> columns, char delimiter);
  [[nodiscard]] bool has_columns() const { return !columns_.empty(); }
  /// How many bytes make one of the file's megabytes.
  void set_megabyte(double bytes) { megabyte_ = bytes; }
  void end();

  /// A line that is neither a row nor part of a benchmark's output, and may describe the table below.
  void set_caption(std::string_view line) {
    caption_ = line.size() <= longest_caption ? line : "";
    caption_line_ = line_number();
  }
  [[nodiscard]] std::int64_t caption_line() const { return caption_line_; }
  [[nodiscard]] const std::string& caption() const { return caption_; }
  [[nodiscard]] LaunchLog& launches() { return launches_; }
  /// The command that printed the table, if there is one and it agrees with the table.
  std::optional<Launch> take_launch(const MeasuredTable& table);
  /// For a table that another reader reads: what a title, a caption or a command has said since the last row.
  MeasuredTable take_description();
  [[nodiscard]] bool has_description() const { return !caption_.empty() || !launches_.osu_program().empty(); }
  /// Throws InputError past the limit of such reports.
  void report_wrong_data(Tool tool, std::string_view benchmark = {}, std::optional<Bytes> size = {});
  [[noreturn]] void refuse_side_by_side(std::int64_t line) const;
  [[noreturn]] void refuse_header(std::int64_t line, std::string_view text) const;
  /// Throws InputError if the line above this row is a header that no reader understood.
  void expect_no_header() const;
  /// Marks the row unless its cell in a column of checks is a pass, or says that there was no check.
  void read_check(std::int64_t line, std::string_view cell, Sample& row);

  /// Takes a line that no reader knew: a row, or noise. Returns the row if it was one.
  Sample* take(std::string_view line);
  /// The same, where the reader has mended the line's cells.
  Sample* take(std::string_view line, Cells cells);

  template <typename... Arguments>
  void warn(std::int64_t line, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    add_warning(line, fmt::format(message, std::forward<Arguments>(arguments)...));
  }
  [[nodiscard]] std::int64_t line_number() const { return lines_.line_number(); }
  /// Applies the reports of wrong data, and says how many warnings were left out, if any.
  void finish();
  /// The headers that no row followed.
  [[nodiscard]] std::vector<MeasuredTable>& without_rows() { return without_rows_; }

 private:
  static constexpr std::size_t longest_caption = 200;

  struct Stray {
    std::int64_t line;
    std::string text;
  };

  /// Empty on success, otherwise why not.
  std::string read_row(const Cells& cells, Sample& row);
  std::string read_cell(Column column, std::string_view cell, Sample& row);
  void describe(MeasuredTable& table);
  void start_another(bool has_same_columns);
  Sample* add(const Sample& row);
  void take_noise(std::string_view line);
  void add_warning(std::int64_t line, const std::string& message);

  const LineReader& lines_;
  Measurements& into_;
  std::size_t first_table_;
  std::optional<MeasuredTable> table_;
  std::vector<MeasuredTable> without_rows_;
  std::vector<Column> columns_;
  char delimiter_ = white_space;
  double megabyte_ = 1e6;
  /// Lines since the last row, which are inside the table only if another row follows.
  std::vector<Stray> strays_;
  std::string caption_;
  std::int64_t caption_line_ = 0;
  std::int64_t unread_rows_ = 0;
  LaunchLog launches_;
  std::vector<WrongDataReport> reports_;
  std::int64_t warnings_ = 0;
};

}  // namespace collsim
