#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/units.hpp"

namespace collsim {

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

/// Twelve digits, which hides the noise of converting units.
[[nodiscard]] std::string significant_digits(double number);
/// A real number keeps those digits, and is null if it is not finite.
[[nodiscard]] Json to_json(const Cell& value);

}  // namespace collsim
