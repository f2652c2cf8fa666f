#pragma once

#include <map>

#include "measurements/table_builder.hpp"

namespace collsim {

/// Tables in which each row stands alone: collsim's own CSV, and any table with a column of sizes and one of times.
/// Rows are kept as text until the table ends, since only then is it known whether `1,234` has decimals.
class ColumnReader {
 public:
  ColumnReader(TableBuilder& builder, std::string file, Measurements& into)
      : builder_(builder), file_(std::move(file)), into_(into) {}

  /// False unless the line names a size and a time.
  bool read_header(std::string_view line);
  [[nodiscard]] bool is_open() const { return !fields_.empty(); }
  /// A line under a header; or, with none open, a line that may belong to two columns without one.
  void take(std::string_view line);
  void end();
  /// For a file with no other table.
  void use_headerless_rows();

  enum class Field : std::uint8_t {
    Size,
    Time,
    Min,
    Max,
    Mean,
    Repetitions,
    Status,
    Benchmark,
    Ranks,
    Ppn,
    Method,
    Library,
    Algorithm,
    Engine,
    Source,
    Groups,
    Mode,
    SizeMeaning,
    Tool
  };

 private:
  struct Place {
    std::size_t column;
    /// Bytes or seconds for each unit of the column; 0 if the header gives none.
    double scale;
  };
  struct Line {
    std::int64_t number;
    std::string text;
  };

  [[nodiscard]] std::string_view cell(const std::vector<std::string_view>& cells, Field field) const;
  [[nodiscard]] std::vector<std::string_view> cells_of(std::string_view line) const;
  [[nodiscard]] DecimalMark decimal_mark() const;
  [[nodiscard]] std::optional<Seconds> read_time(const std::vector<std::string_view>& cells, Field field,
                                                 DecimalMark mark);
  [[nodiscard]] Sample read_sample(const std::vector<std::string_view>& cells, DecimalMark mark);
  [[nodiscard]] MeasuredTable describe(const std::vector<std::string_view>& cells, std::int64_t line) const;

  TableBuilder& builder_;
  std::string file_;
  Measurements& into_;
  std::map<Field, Place> fields_;
  std::size_t width_ = 0;
  char delimiter_ = white_space;
  std::vector<Line> rows_;
  std::vector<Line> headerless_;
  bool assumed_unit_ = false;
};

}  // namespace collsim
