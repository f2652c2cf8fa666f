#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The headings of tables that people and spreadsheets write.
#include "measurements/columns/cells.hpp"

namespace collsim {

/// What a column holds. Those from `Benchmark` on describe a whole table.
enum class Field : std::uint8_t {
  Size,
  Time,
  Min,
  Max,
  Mean,
  Bandwidth,
  Repetitions,
  Check,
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

struct Heading {
  Field field{};
  /// Bytes, seconds or bytes per second for each unit of the column; 0 if the heading gives none.
  double scale = 0;
  /// As in `MB/s (Sendrecv)`.
  std::string benchmark;
  /// It has a unit of time or bandwidth among words that are not understood, as in `Open MPI (us)`.
  bool has_label = false;

  [[nodiscard]] bool is_result() const {
    return field >= Field::Time && field <= Field::Bandwidth && field != Field::Min;
  }
};

[[nodiscard]] std::optional<Heading> read_heading(std::string_view text);

/// A heading such as `payload` or `count`, which is the size only in a first column, and if no other is. Its scale is 0
/// if it may count something other than bytes.
[[nodiscard]] std::optional<Heading> read_vague_size(std::string_view text);

/// Whether a line that no reader knew names the columns of the row below it, and so is no caption or prose. With no
/// row, only its words count.
[[nodiscard]] bool looks_like_header(std::string_view line, std::string_view row = {});

/// Bytes per second in one `MB/s`, `GiB/s`, `Gbps`, `Mbytes/sec` and so on; absent for any other word.
[[nodiscard]] std::optional<double> rate_unit(std::string_view word);

/// The one unit of time or bandwidth in a line such as `All in GB/s:`; absent if it has none, or several.
[[nodiscard]] std::optional<Heading> unit_in_text(std::string_view text);

/// Splits at white space, but keeps a unit with its number and a heading's words together.
[[nodiscard]] Cells cells_with_units(std::string_view line, char delimiter);

[[nodiscard]] inline bool starts_with_digit(std::string_view text) {
  return !text.empty() && (is_digit(text[0]) || text[0] == '.');
}

}  // namespace collsim
