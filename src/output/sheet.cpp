#include "output/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace collsim {
namespace {

/// Twelve digits hide the noise of converting units.
void append_real(std::string& line, double number) {
  std::array<char, 32> digits{};
  line.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, std::chars_format::general, 12).ptr);
}

void append_csv_text(std::string& line, const std::string& text) {
  const bool needs_quotes = text.find_first_of(",;\"\r\n\t") != std::string::npos;
  if (needs_quotes) line += '"';
  if (text != "-" && text.find_first_of("=+-@\t\r") == 0) line += '\'';
  for (const char letter : text) line.append(letter == '"' ? 2 : 1, letter);
  if (needs_quotes) line += '"';
}

void append_json_text(std::string& line, const std::string& text) {
  if (std::ranges::all_of(
          text, [](char letter) { return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\'; })) {
    line.append("\"").append(text).append("\"");
  } else {
    line += dumped(text);
  }
}

void append_cell(std::string& line, const Cell& value, Format format) {
  const double* real = std::get_if<double>(&value);
  if (const std::string* text = std::get_if<std::string>(&value)) {
    (format == Format::Csv ? append_csv_text : append_json_text)(line, *text);
  } else if (const std::int64_t* whole = std::get_if<std::int64_t>(&value)) {
    line += std::to_string(*whole);
  } else if (const bool* truth = std::get_if<bool>(&value)) {
    line += *truth ? "true" : "false";
  } else if (real != nullptr && std::isfinite(*real)) {
    append_real(line, *real);
  } else if (format == Format::Json) {
    line += "null";
  }
}

}  // namespace

std::string dumped(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json to_json(const Cell& value) {
  std::string text;
  append_cell(text, value, Format::Json);
  return Json::parse(text);
}

void write_csv(std::ostream& out, const Sheet& sheet) {
  out << join(sheet.columns, ",") << '\n';
  std::string line;
  sheet.rows([&](const std::vector<Cell>& cells) {
    line.clear();
    for (const Cell& value : cells) {
      append_cell(line, value, Format::Csv);
      line += &value == &cells.back() ? '\n' : ',';
    }
    out << line;
  });
}

void write_json(std::ostream& out, const Json& object) { out << dumped(object, 2) << '\n'; }

void write_json(std::ostream& out, const Sheet& sheet, const Json& others) {
  const std::string head = dumped(others, 2);
  out << (others.empty() ? "{" : head.substr(0, head.size() - 2) + ",") << "\n  \"rows\": [";
  std::string line;
  sheet.rows([&](const std::vector<Cell>& cells) {
    line = line.empty() ? "\n    {" : ",\n    {";
    for (std::size_t column = 0; column < cells.size(); ++column) {
      line.append(column == 0 ? "\"" : ", \"").append(sheet.columns[column]).append("\": ");
      append_cell(line, cells[column], Format::Json);
    }
    out << line << '}';
  });
  out << "\n  ]\n}\n";
}

}  // namespace collsim
