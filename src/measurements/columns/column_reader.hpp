#pragma once

#include <map>

#include "measurements/columns/headings.hpp"
#include "measurements/table_builder.hpp"

namespace collsim {

/// Tables in which each row stands alone: collsim's own CSV, and any table with a column of sizes and one of times or
/// bandwidths. Rows are kept as text until the table ends, since only then is it known whether `1,234` has decimals.
class ColumnReader {
 public:
  /// `benchmark` is the user's name for tables that have none; it may be empty.
  ColumnReader(TableBuilder& builder, std::string file, Measurements& into, std::string benchmark)
      : builder_(builder), file_(std::move(file)), into_(into), users_benchmark_(std::move(benchmark)) {}

  /// False unless the line names a size, and a time or a bandwidth.
  bool read_header(std::string_view line);
  [[nodiscard]] bool is_open() const { return !header_.empty(); }
  /// A line under a header; or, with none open, a line that may belong to two columns without one. False unless it
  /// looks like a row.
  bool take(std::string_view line);
  void end();
  /// Reads two columns without a header if the file has no other table, and otherwise warns of them.
  void end_headerless_rows(bool has_other_tables);

 private:
  static constexpr std::size_t longest_row = 4000;

  struct Place {
    std::size_t column;
    Heading heading;
  };
  struct Line {
    std::int64_t number;
    std::string text;
    /// What the lines above say, if this row starts a table.
    std::shared_ptr<const MeasuredTable> description;
    /// The unit that a caption gives to rows with no header, from this one on.
    std::optional<Heading> unit;
  };

  [[nodiscard]] std::string_view cell(const Cells& cells, Field field) const;
  [[nodiscard]] Cells cells_of(std::string_view line) const { return cells_with_units(line, delimiter_); }
  [[nodiscard]] DecimalMark decimal_mark() const;
  void read_result(const Cells& cells, Field field, DecimalMark mark, Sample& row);
  void read_check(const Cells& cells, Sample& row);
  [[nodiscard]] Sample read_sample(const Cells& cells, DecimalMark mark, std::int64_t line);
  [[nodiscard]] MeasuredTable describe(const Cells& cells, std::int64_t line) const;
  [[nodiscard]] std::string table_key(const Cells& cells) const;
  void check_header();
  void choose_columns(const std::string& benchmark);
  void read_rows(const std::string& benchmark);
  bool take_headerless(std::string_view line);
  [[nodiscard]] Line keep(std::string_view line, bool may_start_table);

  TableBuilder& builder_;
  std::string file_;
  Measurements& into_;
  std::string users_benchmark_;
  std::vector<Place> header_;
  std::int64_t header_line_ = 0;
  std::string header_text_;
  /// The columns of the header that are being read.
  std::map<Field, Place> fields_;
  std::size_t width_ = 0;
  char delimiter_ = white_space;
  MeasuredTable description_;
  std::vector<Line> rows_;
  std::vector<Line> headerless_;
  /// The first line above such rows that names their columns in words that are not understood.
  std::optional<Line> unread_header_;
  /// Some row has passed a check, so one with anything else in that column has not.
  bool has_passes_ = false;
  bool assumed_bytes_ = false;
  bool assumed_microseconds_ = false;
  bool assumed_megabytes_ = false;
};

}  // namespace collsim
