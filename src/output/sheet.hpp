#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <ostream>
#include <string>
#include <variant>
#include <vector>

#include "core/units.hpp"

namespace collsim {

enum class Format : std::uint8_t { Table, Csv, Json, Imb };

/// Nothing, or one value of a row.
using Cell = std::variant<std::monostate, bool, std::int64_t, double, std::string>;

inline Cell cell(std::string_view text) { return text.empty() ? Cell() : Cell(std::string(text)); }
inline Cell cell(int number) { return std::int64_t{number}; }
inline Cell cell(std::int64_t number) { return number; }
inline Cell cell(double number) { return number; }
inline Cell cell(Bytes size) { return size.value(); }
/// In microseconds.
inline Cell cell(Seconds time) { return time / microsecond; }
template <typename Value>
Cell cell(const std::optional<Value>& value) {
  return value ? cell(*value) : Cell();
}

/// Rows for programs to read. They are made one at a time, so that a long output is never held whole.
struct Sheet {
  using Sink = std::function<void(const std::vector<Cell>&)>;

  std::vector<std::string> columns;
  std::function<void(const Sink&)> rows;
};

using Json = nlohmann::ordered_json;

/// Text that a spreadsheet would run as a formula gets an apostrophe in front.
void write_csv(std::ostream& out, const Sheet& sheet);
/// One object: the fields of `others`, then the sheet under `rows`.
void write_json(std::ostream& out, const Sheet& sheet, const Json& others);
void write_json(std::ostream& out, const Json& object);
[[nodiscard]] Json to_json(const Cell& value);
/// On one line unless indented. Bytes that are not UTF-8 are replaced.
[[nodiscard]] std::string dumped(const Json& value, int indent = -1);

}  // namespace collsim
